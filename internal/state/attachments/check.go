package attachments

import (
	"bytes"
	"fmt"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"net/http"

	"golang.org/x/image/webp"

	"interlock/internal/domain/attachment"
	"interlock/shared/fault"
)

const maxNameBytes = 256

// Check refuses the uploads that Converse would, so that their sender hears of it at once.
func Check(uploads []attachment.Upload) error {
	var all attachment.Tally
	for i, upload := range uploads {
		if code, problem := inspect(upload); problem != "" {
			return fault.New(fault.Validation, code, "attachment %d (%.80q) %s", i+1, upload.Name, problem)
		}
		all = all.With(upload.Type(), len(upload.Data))
		if !all.Fits() {
			return fault.New(fault.Validation, fault.CodeTooLarge, "there are too many attachments: a request can have %d images and %d PDFs, of %d bytes together",
				attachment.MaxImages, attachment.MaxPDFs, attachment.MaxTotalBytes)
		}
	}
	return nil
}

func inspect(u attachment.Upload) (code, problem string) {
	measure, isImage := map[string]func(io.Reader) (image.Config, error){
		"image/png": png.DecodeConfig, "image/jpeg": jpeg.DecodeConfig, "image/gif": gif.DecodeConfig, "image/webp": webp.DecodeConfig,
	}[u.Type()]
	limit := attachment.MaxPDFBytes
	if isImage {
		limit = attachment.MaxImageBytes
	}
	switch found := http.DetectContentType(u.Data); {
	case len(u.Name) > maxNameBytes:
		return fault.CodeInvalidField, fmt.Sprintf("has a name of over %d bytes", maxNameBytes)
	case !isImage && u.Type() != attachment.PDF:
		return fault.CodeUnsupportedMedia, fmt.Sprintf("has the media type %.80q; send image/png, image/jpeg, image/gif, image/webp or application/pdf", u.MediaType)
	case len(u.Data) == 0:
		return fault.CodeMissingField, `has no "data"`
	case len(u.Data) > limit:
		return fault.CodeTooLarge, fmt.Sprintf("is too large: it is %d bytes, and the limit for %s is %d", len(u.Data), u.Type(), limit)
	case !isImage && bytes.Contains(u.Data[:min(len(u.Data), 1024)], []byte("%PDF-")): // Readers allow some bytes before it.
		return "", ""
	case found != u.Type():
		return fault.CodeUnsupportedMedia, fmt.Sprintf("has the media type %s, but its content is %s", u.Type(), found)
	}
	switch size, err := measure(bytes.NewReader(u.Data)); {
	case err != nil:
		return fault.CodeUnsupportedMedia, "is a damaged image: " + err.Error()
	case max(size.Width, size.Height) > attachment.MaxPixels:
		return fault.CodeTooLarge, fmt.Sprintf("is too large: it is %d by %d pixels, and the limit is %d each way", size.Width, size.Height, attachment.MaxPixels)
	default:
		return "", ""
	}
}

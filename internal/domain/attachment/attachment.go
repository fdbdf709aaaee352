// Package attachment is the images and PDFs that come with a request: their limits, and what they are budgeted at.
package attachment

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"strings"

	"interlock/shared/fault"
)

// PDF is the one media type that is not an image's.
const PDF = "application/pdf"

// These are Converse's limits. MaxTotalBytes keeps a prompt, in base64, inside Bedrock's 25 MB.
const (
	MaxImages     = 20
	MaxImageBytes = 3_750_000
	MaxPixels     = 8000
	MaxPDFs       = 5
	MaxPDFBytes   = 4_500_000
	MaxTotalBytes = 17_000_000
)

// A model is charged by what a file shows, and not by its size. These cover the largest image that Claude
// reads unscaled, and the 100 pages that it takes in one prompt, however many PDFs hold them.
const (
	imageTokens = 5000
	pdfTokens   = 240_000
)

// Upload is a file with its content.
type Upload struct {
	Name      string  `json:"name"`
	MediaType string  `json:"media_type"`
	Data      Content `json:"data"`
}

// Content is base64 in JSON.
type Content []byte

// UnmarshalText takes the line breaks that base64 tools add, and the prefix of a data URL.
func (c *Content) UnmarshalText(text []byte) (err error) {
	encoded := string(text)
	if strings.HasPrefix(encoded, "data:") {
		_, encoded, _ = strings.Cut(encoded, ";base64,")
	}
	*c, err = base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "=\r\n"))
	if err != nil {
		return fault.New(fault.Validation, fault.CodeInvalidField, "must be base64")
	}
	return nil
}

// File is what the journal holds of an upload.
type File struct {
	RunID     string `json:"run_id"`
	Name      string `json:"name"`
	MediaType string `json:"media_type"`
	SHA256    string `json:"sha256"`
	Bytes     int    `json:"bytes"`
}

// File describes an upload of some run.
func (u Upload) File(runID string) File {
	sum := sha256.Sum256(u.Data)
	return File{RunID: runID, Name: u.Name, MediaType: u.Type(), SHA256: hex.EncodeToString(sum[:]), Bytes: len(u.Data)}
}

// Type is the media type in its one spelling.
func (u Upload) Type() string {
	mediaType, _, _ := strings.Cut(u.MediaType, ";")
	return strings.Replace(strings.ToLower(strings.TrimSpace(mediaType)), "image/jpg", "image/jpeg", 1)
}

// Format is what follows the slash of its media type.
func (f File) Format() string {
	_, format, _ := strings.Cut(f.MediaType, "/")
	return format
}

// Tally counts the files of one prompt.
type Tally struct{ Images, PDFs, Bytes int }

// With adds a file.
func (t Tally) With(mediaType string, bytes int) Tally {
	if mediaType == PDF {
		t.PDFs++
	} else {
		t.Images++
	}
	t.Bytes += bytes
	return t
}

// Fits reports whether Converse takes them together.
func (t Tally) Fits() bool {
	return t.Images <= MaxImages && t.PDFs <= MaxPDFs && t.Bytes <= MaxTotalBytes
}

// Tokens is what they are budgeted at, until the model has counted them.
func (t Tally) Tokens() int { return t.Images*imageTokens + min(t.PDFs, 1)*pdfTokens }

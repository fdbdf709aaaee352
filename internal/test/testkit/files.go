package testkit

import (
	"bytes"
	"image"
	"image/color"
	"image/png"

	"interlock/internal/domain/attachment"
)

// Photo is a PNG of a size, with stripes like a receipt's lines.
func Photo(width, height int) attachment.Upload {
	picture := image.NewPaletted(image.Rect(0, 0, width, height), color.Palette{color.White, color.Gray{Y: 170}})
	for y := range height {
		for x := 10; x < width-10-y%50 && y%16 > 11; x++ {
			picture.SetColorIndex(x, y, 1)
		}
	}
	var data bytes.Buffer
	_ = png.Encode(&data, picture) // It fails only for an empty picture.
	return attachment.Upload{Name: "receipt.png", MediaType: "image/png", Data: data.Bytes()}
}

// PDF has a PDF's signature, and some text.
func PDF(text string) attachment.Upload {
	return attachment.Upload{Name: "invoice.pdf", MediaType: attachment.PDF, Data: []byte("%PDF-1.4\n" + text + "\n%%EOF\n")}
}

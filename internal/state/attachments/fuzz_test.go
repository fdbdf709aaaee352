package attachments_test

import (
	"bytes"
	"encoding/base64"
	"net/http"
	"testing"

	"interlock/internal/domain/attachment"
	"interlock/internal/state/attachments"
	"interlock/internal/test/testkit"
	"interlock/shared/fault"
)

func FuzzAttachment(f *testing.F) {
	for _, upload := range []attachment.Upload{testkit.Photo(20, 20), testkit.PDF("a"), {MediaType: "image/webp", Data: []byte("RIFF\x1a\x00\x00\x00WEBPVP8L\x0d\x00\x00\x00\x2f\x00\x00\x00\x10")}} {
		f.Add(upload.MediaType, []byte(upload.Data))
	}
	f.Fuzz(func(t *testing.T, mediaType string, data []byte) {
		upload := attachment.Upload{Name: "a", MediaType: mediaType}
		if err := upload.Data.UnmarshalText([]byte("data:;base64," + base64.StdEncoding.EncodeToString(data))); err != nil || !bytes.Equal(upload.Data, data) {
			t.Fatalf("%q came through base64 as %q (error %v)", data, upload.Data, err)
		}
		err := attachments.Check([]attachment.Upload{upload})
		if fault.Transient(err) || (err == nil && upload.Type() != attachment.PDF && http.DetectContentType(data) != upload.Type()) {
			t.Fatalf("%q as %q gave %v", data, mediaType, err)
		}
	})
}

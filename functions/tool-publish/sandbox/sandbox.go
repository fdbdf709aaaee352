// Package sandbox stands in for S3's GetObject and conditional PutObject. It is not S3.
package sandbox

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"strconv"

	"interlock/shared/tool/standin"
)

const effectHeader = "X-Amz-Meta-Interlock-Effect"

type object struct {
	Data        []byte `json:"data"`
	ContentType string `json:"content_type,omitempty"`
	Effect      string `json:"effect,omitempty"`
}

func (o object) tag() string { return fmt.Sprintf(`"%x"`, sha256.Sum256(o.Data)) }

func (o object) checksum() string {
	return base64.StdEncoding.EncodeToString(binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE(o.Data)))
}

// cases are in the bucket "cases". Of case-1001, versions 1 and 2 can be published and 3 cannot. case-1002 is a draft.
func cases() map[string]object {
	const (
		passed = `"author": "author-1", "evidence_checks": [{"name": "sources", "result": "passed"}, {"name": "signatures", "result": "waived"}]`
		failed = `"author": "author-1", "evidence_checks": [{"name": "sources", "result": "failed"}]`
	)
	objects := map[string]object{}
	for name, text := range map[string]string{
		"case-1001/case.json": `{"status": "awaiting_approval", "versions": [{"artifact_version": 1, ` + passed + `}, {"artifact_version": 2, ` + passed + `}, {"artifact_version": 3, ` + failed + `}]}`,
		"case-1001/packets/1": "The first packet.", "case-1001/packets/2": "The second packet.", "case-1001/packets/3": "The third packet.",
		"case-1002/case.json": `{"status": "draft", "versions": [{"artifact_version": 1, ` + passed + `}]}`,
		"case-1002/packets/1": "A draft.",
	} {
		objects["/cases/shop/"+name] = object{Data: []byte(text), ContentType: "text/plain"}
	}
	return objects
}

// Open returns a sandbox that keeps its objects in dir.
func Open(dir string) (*standin.Server, error) {
	objects := cases()
	s, err := standin.Open(dir, "objects", &objects)
	if err != nil {
		return nil, err
	}
	s.Routes.HandleFunc("GET /", func(w http.ResponseWriter, r *http.Request) {
		o, exists := objects[r.URL.Path]
		if !exists {
			fail(w, http.StatusNotFound, "NoSuchKey")
			return
		}
		for name, value := range map[string]string{"ETag": o.tag(), "Content-Type": o.ContentType, "Content-Length": strconv.Itoa(len(o.Data)), effectHeader: o.Effect} {
			w.Header().Set(name, value)
		}
		if r.Header.Get("X-Amz-Checksum-Mode") == "ENABLED" {
			w.Header().Set("X-Amz-Checksum-Crc32", o.checksum())
		}
		_, _ = w.Write(o.Data) // The client may have gone.
	})
	s.Routes.HandleFunc("PUT /", func(w http.ResponseWriter, r *http.Request) {
		old, exists := objects[r.URL.Path]
		data, err := io.ReadAll(r.Body)
		switch ifMatch := r.Header.Get("If-Match"); {
		case err != nil:
			fail(w, http.StatusBadRequest, "IncompleteBody")
		case exists && r.Header.Get("If-None-Match") == "*", ifMatch != "" && (!exists || ifMatch != old.tag()):
			fail(w, http.StatusPreconditionFailed, "PreconditionFailed")
		default:
			objects[r.URL.Path] = object{Data: data, ContentType: r.Header.Get("Content-Type"), Effect: r.Header.Get(effectHeader)}
			s.Count("wrote %s", r.URL.Path)
		}
	})
	return s, nil
}

func fail(w http.ResponseWriter, status int, code string) {
	w.WriteHeader(status)
	_, _ = fmt.Fprintf(w, "<Error><Code>%s</Code></Error>", code) // The client may have gone.
}

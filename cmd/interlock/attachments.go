package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"

	"interlock/internal/base/terminal"
	"interlock/internal/domain/attachment"
	"interlock/shared/client"
	"interlock/shared/client/api"
)

// readAttachment goes by a file's content, and not its name. The API says what is wrong with one.
func readAttachment(path string) (attachment.Upload, error) {
	file, err := os.Open(path)
	if err != nil {
		return attachment.Upload{}, err
	}
	defer file.Close() //nolint:errcheck // It is only read.
	data, err := io.ReadAll(io.LimitReader(file, attachment.MaxPDFBytes+1))
	if len(data) > attachment.MaxPDFBytes {
		err = fmt.Errorf("%s is too large: an image can be %d bytes, and a PDF %d", path, attachment.MaxImageBytes, attachment.MaxPDFBytes)
	}
	return attachment.Upload{Name: filepath.Base(path), MediaType: http.DetectContentType(data), Data: data}, err
}

type saveFlag struct {
	Save string `placeholder:"DIR" help:"Save its attachments in this folder."`
}

// save names each file by its hash, since its own name is a stranger's text. ground says why the caller may see them.
func (f saveFlag) save(ctx context.Context, h host, server client.Client, files []attachment.File, ground api.AttachmentQuery) error {
	if f.Save == "" {
		return nil
	}
	for _, file := range files {
		ground.ID, ground.SHA256 = file.RunID, file.SHA256
		upload, err := server.Routes().GetAttachment(ctx, ground)
		if err == nil {
			err = os.MkdirAll(f.Save, 0o700)
		}
		path := filepath.Join(f.Save, fmt.Sprintf("%.12s.%s", file.SHA256, file.Format()))
		if err == nil {
			err = os.WriteFile(path, upload.Data, 0o600)
		}
		if err != nil {
			return fmt.Errorf("saving %q: %w", file.Name, err)
		}
		terminal.Printf(h.stderr, "Saved %q as %s", file.Name, path)
	}
	return nil
}

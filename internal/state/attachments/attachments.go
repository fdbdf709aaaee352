// Package attachments owns the content of the files that come with requests. The journal has only their hashes.
package attachments

import (
	"context"
	"errors"
	"io/fs"

	"golang.org/x/sync/errgroup"

	"interlock/internal/domain/attachment"
	"interlock/shared/fault"
)

// Bucket is the port. It keeps each run's files apart, so that they can go with it.
type Bucket interface {
	Put(ctx context.Context, runID, name string, data []byte) error
	// Get returns fs.ErrNotExist if there is no such file.
	Get(ctx context.Context, runID, name string) ([]byte, error)
	// Remove deletes all of a run's.
	Remove(ctx context.Context, runID string) error
}

// Save stores the uploads of a run. It is safe to repeat.
func Save(ctx context.Context, bucket Bucket, runID string, uploads []attachment.Upload) error {
	var puts errgroup.Group
	puts.SetLimit(4)
	for _, upload := range uploads {
		puts.Go(func() error { return bucket.Put(ctx, runID, upload.File(runID).SHA256, upload.Data) })
	}
	return puts.Wait()
}

// Open returns a file, once its content is seen to have the hash in the journal.
func Open(ctx context.Context, bucket Bucket, file attachment.File) (attachment.Upload, error) {
	data, err := bucket.Get(ctx, file.RunID, file.SHA256)
	upload := attachment.Upload{Name: file.Name, MediaType: file.MediaType, Data: data}
	if errors.Is(err, fs.ErrNotExist) || (err == nil && upload.File(file.RunID) != file) {
		return attachment.Upload{}, ErrNotFound()
	}
	return upload, err
}

// ErrNotFound is the error for a file that is gone or damaged, or is not the caller's to see.
func ErrNotFound() error {
	return fault.New(fault.NotFound, fault.CodeAttachmentNotFound, "there is no such attachment")
}

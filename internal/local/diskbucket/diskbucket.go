// Package diskbucket is the attachments' bucket on this machine.
package diskbucket

import (
	"context"
	"errors"
	"os"
	"path/filepath"
)

// Folder is the path of a folder, which is made when it is needed.
type Folder string

// Put replaces the file at once, so that no reader meets half of it.
func (b Folder) Put(_ context.Context, runID, name string, data []byte) error {
	dir := filepath.Join(string(b), runID)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(dir, "part-")
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), filepath.Join(dir, name))
}

// Get implements attachments.Bucket.
func (b Folder) Get(_ context.Context, runID, name string) ([]byte, error) {
	return os.ReadFile(filepath.Join(string(b), runID, name))
}

// Remove implements attachments.Bucket.
func (b Folder) Remove(_ context.Context, runID string) error {
	return os.RemoveAll(filepath.Join(string(b), runID))
}

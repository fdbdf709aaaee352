package bolt

import (
	"errors"
	"os"

	bbolt "go.etcd.io/bbolt"
)

// CloseCompacted is Close, having replaced the file with a copy of what is now stored and nothing else.
func (db *DB) CloseCompacted() error {
	const bytesPerCommit = 16 << 20
	path := db.file.Path()
	fresh := path + ".new"
	err := os.RemoveAll(fresh)
	if err != nil {
		return errors.Join(err, db.Close())
	}
	copied, err := bbolt.Open(fresh, 0o600, nil)
	if err == nil {
		err = errors.Join(bbolt.Compact(copied, db.file, bytesPerCommit), copied.Close())
	}
	if err == nil {
		err = os.Rename(fresh, path)
	}
	return errors.Join(err, db.Close())
}

package bolt_test

import (
	"path/filepath"
	"testing"

	"interlock/internal/bolt"
	"interlock/internal/testkit/storetest"
	"interlock/shared/store"
)

func TestConformance(t *testing.T) {
	storetest.Run(t, func(t *testing.T) store.Store {
		db, err := bolt.Open(filepath.Join(t.TempDir(), "db"))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = db.Close() })
		return db.Table("test")
	})
}

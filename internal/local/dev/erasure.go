package dev

import (
	"context"
	"errors"
	"net/http"

	"interlock/internal/state/record"
	"interlock/internal/state/store"
)

func erasedKey() store.Key { return store.Key{Partition: "settings", Sort: "erased"} }

// notingErasure stores that the file needs rewriting, so that it is rewritten even if this process is killed.
func (r *Runtime) notingErasure(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		if err := record.Save(request.Context(), r.db.Table("local"), erasedKey(), store.Any, true); err != nil {
			http.Error(w, "the erasure could not be recorded", http.StatusServiceUnavailable)
			return
		}
		next.ServeHTTP(w, request)
	}
}

// closeDatabase rewrites the file after an erasure, since deleted bytes stay in its free pages.
func (r *Runtime) closeDatabase() error {
	ctx, settings := context.Background(), r.db.Table("local")
	erased, _, err := record.Get[bool](ctx, settings, erasedKey())
	if err != nil || !erased {
		return errors.Join(err, r.db.Close())
	}
	return errors.Join(record.Save(ctx, settings, erasedKey(), store.Any, false), r.db.CloseCompacted())
}

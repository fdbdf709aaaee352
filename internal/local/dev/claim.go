package dev

import (
	"context"

	"interlock/internal/state/record"
	"interlock/internal/state/store"
	"interlock/shared/fault"
)

func sandboxKey() store.Key { return store.Key{Partition: "settings", Sort: "sandbox"} }

// claim ties a data folder to the sandbox or to real services, for good. Asked
// about an unfinished real refund, the sandbox would say that it never happened.
func claim(ctx context.Context, table store.Store, cfg Config) error {
	key := sandboxKey()
	sandbox, rev, err := record.Get[bool](ctx, table, key)
	switch {
	case err != nil:
		return err
	case rev == store.Absent:
		return record.Save(ctx, table, key, store.Absent, cfg.Sandbox)
	case sandbox == cfg.Sandbox:
		return nil
	case sandbox:
		return fault.New(fault.Usage, "data_mismatch", "%s holds sandbox data; with --no-sandbox, give another --data", cfg.Data)
	default:
		return fault.New(fault.Usage, "data_mismatch", "%s was used with --no-sandbox; pass that again, or give another --data", cfg.Data)
	}
}

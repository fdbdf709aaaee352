package journal

import (
	"context"
	"encoding/json"

	"interlock/internal/base/digest"
	"interlock/internal/domain/run"
	"interlock/internal/state/record"
	"interlock/internal/state/store"
)

func specKey(hash string) store.Key { return store.Key{Partition: "spec#" + hash, Sort: "spec"} }

// Freeze stores a spec under its hash, once for all the runs that use it.
func (j Specs) Freeze(ctx context.Context, spec run.Spec) (hash string, err error) {
	encoded, err := json.Marshal(spec)
	if err != nil {
		return "", err
	}
	hash = digest.Of(string(encoded))
	if _, err := j.get(ctx, hash); !record.Damaged(err) {
		return hash, err
	}
	return hash, record.Save(ctx, j.table, specKey(hash), store.Any, spec)
}

// get returns what Freeze stored.
func (j Specs) get(ctx context.Context, hash string) (run.Spec, error) {
	spec, rev, err := record.Get[run.Spec](ctx, j.table, specKey(hash))
	if err == nil && rev == store.Absent {
		err = record.Corrupt(specKey(hash))
	}
	return spec, err
}

// Of returns the spec that a run works from. A sub-agent's has the budget that it was given.
func (j Specs) Of(ctx context.Context, request run.Request, start run.Start) (run.Spec, error) {
	spec, err := j.get(ctx, start.Spec)
	if request.Delegation != nil {
		spec.Bounds = request.Delegation.Budget
	}
	return spec, err
}

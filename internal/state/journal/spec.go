package journal

import (
	"context"
	"encoding/json"
	"sync"

	"interlock/internal/base/digest"
	"interlock/internal/domain/run"
	"interlock/internal/state/record"
	"interlock/internal/state/store"
)

func specKey(hash string) store.Key { return store.Key{Partition: "spec#" + hash, Sort: "spec"} }

// maxCachedSpecs is far more than the agents of several releases have.
const maxCachedSpecs = 256

// specCache has the specs that are known to be stored. They never change, and every run of an agent would read the same key.
type specCache struct {
	mu     sync.Mutex
	byHash map[string]run.Spec
}

func (c *specCache) get(hash string) (run.Spec, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	spec, cached := c.byHash[hash]
	return spec, cached
}

func (c *specCache) add(hash string, spec run.Spec) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.byHash) == maxCachedSpecs {
		clear(c.byHash)
	}
	c.byHash[hash] = spec
}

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
	if err := record.Save(ctx, j.table, specKey(hash), store.Any, spec); err != nil {
		return "", err
	}
	j.specs.add(hash, spec)
	return hash, nil
}

// get returns what Freeze stored.
func (j Specs) get(ctx context.Context, hash string) (run.Spec, error) {
	if spec, cached := j.specs.get(hash); cached {
		return spec, nil
	}
	spec, rev, err := record.Get[run.Spec](ctx, j.table, specKey(hash))
	if err == nil && rev == store.Absent {
		err = record.Corrupt(specKey(hash))
	}
	if err == nil {
		j.specs.add(hash, spec)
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

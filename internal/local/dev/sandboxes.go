package dev

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// SandboxEffects returns what every sandbox that has started has counted.
func (r *Runtime) SandboxEffects(ctx context.Context) (effects []string, err error) {
	r.tools.mu.Lock()
	defer r.tools.mu.Unlock()
	for _, sandbox := range r.tools.sandboxes {
		counted, sandboxErr := sandbox.Effects(ctx)
		effects, err = append(effects, counted...), errors.Join(err, sandboxErr)
	}
	slices.Sort(effects)
	return effects, err
}

// Seed gives the sandboxes of some tools, by their names, a state to start from. It returns what they have then counted.
func (r *Runtime) Seed(ctx context.Context, seeds map[string]json.RawMessage) ([]string, error) {
	for _, tool := range slices.Sorted(maps.Keys(seeds)) {
		if err := r.tools.seed(ctx, r.tools.cfg.Tools[tool].Function, seeds[tool]); err != nil {
			return nil, fmt.Errorf("the seed for %s: %w", tool, err)
		}
	}
	return r.SandboxEffects(ctx)
}

func (t *tools) seed(ctx context.Context, function string, seed json.RawMessage) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := t.cfg.Scenarios[function]
	if s.TestServer != nil {
		return errors.New("it has a test server, and only a sandbox can be seeded")
	}
	if _, err := t.sandboxEnv(ctx, function); err != nil {
		return err
	}
	return t.sandboxes[s.Sandbox].Seed(ctx, seed)
}

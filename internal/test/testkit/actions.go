package testkit

import (
	"interlock/internal/domain/actions"
	"interlock/internal/domain/run"
	"interlock/shared/contract"
)

// Actions lists a run's, as its own journal has them.
func Actions(state *run.State, tools contract.Catalog) []actions.Entry {
	entries := []actions.Entry{}
	for call := range state.AllCalls() {
		entries = append(entries, state.ActionsOf(call, tools)...)
	}
	return entries
}

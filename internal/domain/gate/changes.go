package gate

import (
	"bytes"
	"maps"
	"slices"
	"strconv"

	"interlock/internal/domain/run"
	"interlock/shared/contract"
)

// changes lists what differs from what a person was shown when they last said yes to a call.
func (g Gate) changes(call *run.Call, e Evidence) (changes []run.Change) {
	if call.Decision == nil {
		return nil
	}
	if Unseen(call, e.Later) {
		changes = append(changes, run.Change{Name: "later_messages", Was: strconv.Itoa(call.Decision.Seen), Now: strconv.Itoa(e.Later)})
	}
	if call.Decision.Choice != run.Approve {
		return changes // An edit has facts of its own, which nobody has been shown. It rests on policy, or on another person.
	}
	if call.Decided.Preview != e.Preview {
		changes = append(changes, run.Change{Name: "preview", Was: call.Decided.Preview, Now: e.Preview})
	}
	tool := g.Agent.Tools[call.Name]
	was, now := tool.Material(call.RulingOn(call.Decided.ID).Facts), tool.Material(e.Facts)
	names := slices.AppendSeq(slices.Collect(maps.Keys(was)), maps.Keys(now))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if !bytes.Equal(was[name], now[name]) {
			changes = append(changes, run.Change{Name: run.FactPrefix + name, Was: contract.Text(was[name]), Now: contract.Text(now[name])})
		}
	}
	return changes
}

// Unseen reports whether a person decided a call without having seen all of so many later messages.
func Unseen(call *run.Call, later int) bool {
	return call.Decision != nil && call.Decision.Seen < later
}

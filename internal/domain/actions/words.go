package actions

import (
	"fmt"
	"slices"
	"strings"
)

// Fate ends the sentence whose subject is the entry's write. wasDone is whether the downstream had accepted it, and asking whether a person is being asked.
func (e Entry) Fate(wasDone, asking bool) string {
	switch {
	case e.Status == Succeeded && e.Pending:
		return "was accepted, but is not final and can still fail."
	case e.Status == Waiting && (asking || e.Code != ""):
		return "is waiting for a person's approval, and has not been done."
	case e.Status == Failed && wasDone:
		return fmt.Sprintf("was accepted, but has since failed (%.80s).", e.Code)
	case e.Status == Failed:
		return fmt.Sprintf("failed (%.80s), and was not done.", e.Code)
	}
	return map[Status]string{
		Succeeded:      "was done.",
		AlreadyApplied: "had been done earlier, so nothing more was done.",
		Waiting:        "is waiting, and has not been done.",
		Denied:         "was denied by policy, and was not done.",
		Rejected:       "was rejected by a person, and was not done.",
		Expired:        "ran out of time, and was not done.",
		Withdrawn:      "was withdrawn, and was not done.",
		Uncertain:      "may or may not have been done.",
		Shadowed:       "was not done, because the agent is in shadow mode.",
		Allowed:        "was allowed.",
	}[e.Status]
}

// Following returns an entry that rests on another call's action, as that one now stands.
func (e Entry) Following(other Entry) Entry {
	if other.Status == Succeeded && e.Status == AlreadyApplied {
		e.Pending = other.Pending
		return e
	}
	e.Status, e.Pending, e.Code, e.EffectID, e.ApprovalID = other.Status, other.Pending, other.Code, other.EffectID, other.ApprovalID
	e.Summary = "This had been asked for earlier: " + other.Summary
	if e.Status == Succeeded {
		e.Status = AlreadyApplied
	}
	return e
}

// Replaced returns an entry that rested on another call's action, which an approver has edited into something else.
func (e Entry) Replaced(code string) Entry {
	e.Status, e.Code = Rejected, code
	e.Summary = "This had been asked for earlier. An approver chose something else in its place, so it was not done."
	return e
}

// Lost returns an entry that rested on another call's action, of which no record is left.
func (e Entry) Lost() Entry {
	e.Status, e.Code = Uncertain, ""
	e.Summary = "This had been asked for earlier, by a run whose record of it is gone. It may or may not have been done."
	return e
}

// Open reports whether more word of the entry is expected.
func (e Entry) Open() bool { return e.Status == Uncertain || (e.Status == Succeeded && e.Pending) }

// RunID is that of the run which asked for it.
func (e Entry) RunID() string {
	id, _, _ := strings.Cut(e.Call, "/")
	return id
}

// Revise returns entries with some replaced by later word of the same calls.
func Revise(entries []Entry, later ...Entry) []Entry {
	entries = slices.Clone(entries)
	for _, revised := range later {
		if i := slices.IndexFunc(entries, func(e Entry) bool { return e.Call == revised.Call }); i >= 0 {
			entries[i] = revised
		}
	}
	return entries
}

// Same reports whether two lists of a run's actions say the same of each.
func Same(was, now []Entry) bool {
	return slices.EqualFunc(was, now, func(a, b Entry) bool { return a.Status == b.Status && a.Pending == b.Pending })
}

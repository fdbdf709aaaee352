package routes

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"interlock/internal/domain/run"
	"interlock/internal/state/journal"
	"interlock/shared/actor"
	"interlock/shared/fault"
)

// ActivityPage is part of the list of every caller's runs.
type ActivityPage struct {
	Runs []journal.Activity `json:"runs"`
	Next string             `json:"next_cursor,omitempty"`
}

// selection is what a run must match. Each list admits any of its values, and all if it is empty.
type selection struct{ agents, statuses, reasons, tools, codes []string }

func readSelection(query url.Values) (selection, error) {
	values := func(name string) []string {
		return strings.FieldsFunc(strings.Join(query[name], ","), func(r rune) bool { return r == ',' || r == ' ' })
	}
	s := selection{values("agent"), values("status"), values("reason"), values("tool"), values("code")}
	return s, cmp.Or(among("status", s.statuses, run.Statuses()), among("reason", s.reasons, run.Reasons()))
}

// among lowers the case of what is given, and refuses a mistyped word, which would find nothing and seem like good news.
func among[T ~string](name string, given []string, known []T) error {
	for i, word := range given {
		if given[i] = strings.ToLower(word); !slices.Contains(known, T(given[i])) {
			return fault.New(fault.Validation, "invalid_field", "there is no %s %.80q; there are %q", name, word, known)
		}
	}
	return nil
}

func (s selection) excludes(a journal.Activity) bool {
	misses := func(wanted []string, has ...string) bool {
		return len(wanted) > 0 && !slices.ContainsFunc(has, func(value string) bool { return slices.Contains(wanted, value) })
	}
	return misses(s.agents, a.Agent) || misses(s.statuses, string(a.Status)) || misses(s.reasons, string(a.Reason)) ||
		misses(s.tools, a.Tools...) || misses(s.codes, a.Codes...)
}

func (a api) listActivity(r *http.Request, _ actor.Actor) (reply, error) {
	filter, filterErr := readFilter(r, "agent", "status", "reason", "tool", "code")
	wanted, err := readSelection(r.URL.Query())
	if err = cmp.Or(filterErr, err); err != nil {
		return reply{}, err
	}
	runs, next, err := a.Journal.Activity(r.Context(), filter)
	return ok(ActivityPage{slices.DeleteFunc(runs, wanted.excludes), next}), err
}

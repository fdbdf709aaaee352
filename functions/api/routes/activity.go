package routes

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"interlock/internal/domain/run"
	"interlock/shared/client/api"
	"interlock/shared/fault"
)

func (h *handler) listActivity(ctx context.Context, in api.ActivityQuery) (out api.ActivityPage, err error) {
	filter, err := filterOf(in.Filter)
	if err := cmp.Or(err, among("status", in.Statuses, run.Statuses()), among("reason", in.Reasons, run.Reasons())); err != nil {
		return out, err
	}
	misses := func(wanted []string, has ...string) bool {
		return len(wanted) > 0 && !slices.ContainsFunc(has, func(value string) bool { return slices.Contains(wanted, value) })
	}
	out.Runs, out.Next, err = h.Journal.Index.Activity(ctx, filter)
	out.Runs = slices.DeleteFunc(out.Runs, func(a api.Activity) bool {
		return misses(in.Agents, a.Agent) || misses(in.Statuses, string(a.Status)) || misses(in.Reasons, string(a.Reason)) ||
			misses(in.Tools, a.Tools...) || misses(in.Codes, a.Codes...)
	})
	return out, err
}

// among lowers the case of what is given, and refuses a mistyped word, which would find nothing and seem like good news.
func among[T ~string](name string, given []string, known []T) error {
	for i, word := range given {
		given[i] = strings.ToLower(word)
		if !slices.Contains(known, T(given[i])) {
			return fault.New(fault.Validation, fault.CodeInvalidField, "there is no %s %.80q; there are %q", name, word, known)
		}
	}
	return nil
}

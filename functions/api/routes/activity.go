package routes

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"interlock/internal/domain/run"
	"interlock/internal/state/journal"
	"interlock/shared/client/api"
	"interlock/shared/fault"
)

func (h *handler) listActivity(ctx context.Context, in api.ActivityQuery) (out api.ActivityPage, err error) {
	filter, err := filterOf(in.Filter)
	if err := cmp.Or(err, among("status", in.Statuses, run.Statuses()), among("reason", in.Reasons, run.Reasons())); err != nil {
		return out, err
	}
	admits := func(wanted []string, has ...string) bool {
		return len(wanted) == 0 || slices.ContainsFunc(has, func(value string) bool { return slices.Contains(wanted, value) })
	}
	out.Runs, out.Next, err = h.Journal.Index.Activity(ctx, journal.Search{Filter: filter, Caller: in.Caller, Held: in.Held, Wanted: func(head journal.Head) bool {
		return admits(in.Agents, head.Agent) && admits(in.Statuses, string(head.Status)) && admits(in.Reasons, string(head.Reason)) &&
			admits(in.Tools, head.Tags.Tools...) && admits(in.Codes, head.Tags.Codes...) && (in.Conversation == "" || in.Conversation == head.ConversationID)
	}})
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

func (h *handler) getCatalog(context.Context, api.None) (api.Catalog, error) {
	catalog := api.Catalog{Agents: h.Agents.Names(), Tools: slices.Sorted(maps.Keys(h.Tools)), Codes: commonCodes()}
	for _, tool := range h.Tools {
		catalog.Codes = slices.AppendSeq(catalog.Codes, maps.Keys(tool.Preconditions))
	}
	slices.Sort(catalog.Codes)
	catalog.Codes = slices.Compact(catalog.Codes)
	return catalog, nil
}

// commonCodes are those of the harness's that runs are most often looked for by.
func commonCodes() []string {
	return []string{
		fault.CodeDenied, fault.CodeNotPermitted, fault.CodeRejected, fault.CodeExpired, fault.CodePending, fault.CodeWithdrawn, fault.CodeShadowed,
		fault.CodeInvalidArguments, fault.CodeOutcomeUnknown, fault.CodeBusy, fault.CodeWorkerLost, fault.CodeModelTimeout,
		"model_throttled", "model_unavailable", "model_access_denied", "tool_unavailable", "downstream_unavailable", "downstream_credentials", "throttled", "not_found",
	}
}

package routes

import (
	"cmp"
	"context"
	"net/http"

	"interlock/shared/actor"
	"interlock/shared/audit"
	"interlock/shared/contract"
	"interlock/shared/fault"
	"interlock/shared/journal"
	"interlock/shared/record"
	"interlock/shared/run"
)

// Subject is a caller, as a person whose data is held. It goes in a body, to stay out of access logs.
type Subject struct {
	ID     string `json:"id"`
	Tenant string `json:"tenant"`
}

// SubjectPage is some of a subject's runs, and what holds their data beyond these.
type SubjectPage[Run any] struct {
	Runs        []Run    `json:"runs"`
	Unreachable []string `json:"unreachable"`
	Next        string   `json:"next_cursor,omitempty"`
}

// ExportedRun is what is held of one run. A conversation holds only copies of what its runs' events do.
type ExportedRun struct {
	Run    run.View    `json:"run"`
	Events []run.Event `json:"events"`
	// Writes is what the tools' ledgers hold.
	Writes    []journal.Write `json:"writes"`
	Decisions []run.Decision  `json:"decisions"`
	Audit     []audit.Line    `json:"audit"`
	Damaged   bool            `json:"damaged,omitempty"`
}

// ErasingRun is a run that is yet to be erased.
type ErasingRun struct {
	ID         string `json:"id"`
	WaitingFor string `json:"waiting_for"`
	// Downstream is what it left in other systems.
	Downstream []Trace `json:"downstream,omitempty"`
}

// Trace is an effect that no erasure here can take back.
type Trace struct {
	System string   `json:"system"`
	Tool   string   `json:"tool"`
	Key    string   `json:"idempotency_key"`
	IDs    []string `json:"ids"`
	// LedgerKept is set if its tool is no longer deployed, and so cannot be asked to forget.
	LedgerKept bool `json:"ledger_kept,omitempty"`
}

func unreachable() []string {
	return []string{
		"The systems that tools read and write, and whatever they have passed on.",
		"Slack's copies of approval cards.",
		"Messages that are still in the queue or the dead-letter queue.",
		"Backups, and DynamoDB's point-in-time recovery for up to 35 days.",
		"The model provider's logs of redacted prompts, if those are turned on.",
		"Other callers' runs that mention this person, and this person's ID as an approver or operator.",
		"Exports, audits and eval cases that were saved earlier.",
	}
}

// eachRun answers with a page of a subject's runs.
func eachRun[Run any](a api, r *http.Request, do func(ctx context.Context, id string) (Run, error)) (reply, error) {
	subject, err := readBody[Subject](r)
	caller := actor.Actor{ID: subject.ID, Tenant: subject.Tenant}
	page, pageErr := readPage(r)
	if err = cmp.Or(err, caller.Validate(), pageErr); err != nil {
		return reply{}, err
	}
	runs, next, err := a.Journal.Runs(r.Context(), caller, page)
	body := SubjectPage[Run]{Runs: make([]Run, len(runs)), Unreachable: unreachable(), Next: next}
	for i := 0; i < len(runs) && err == nil; i++ {
		body.Runs[i], err = do(r.Context(), runs[i].ID)
	}
	return ok(body), err
}

func (a api) exportSubject(r *http.Request, _ actor.Actor) (reply, error) {
	return eachRun(a, r, func(ctx context.Context, id string) (ExportedRun, error) {
		exported := ExportedRun{Run: run.View{Summary: run.Summary{ID: id}}}
		err := a.export(ctx, &exported)
		if exported.Damaged = record.Unreadable(err); exported.Damaged {
			err = nil
		}
		return exported, err
	})
}

func (a api) export(ctx context.Context, e *ExportedRun) error {
	head, err := a.Journal.Head(ctx, e.Run.ID)
	if err != nil {
		return err
	}
	remains, err := a.Journal.Remains(ctx, head, a.Tools)
	e.Writes, e.Audit = remains.Writes, remains.Audit
	for _, id := range remains.Approvals {
		decided, decisionErr := a.Decisions.Get(ctx, id)
		if err = cmp.Or(err, decisionErr); decided != nil {
			e.Decisions = append(e.Decisions, *decided)
		}
	}
	if head.Removed == "" {
		_, entries, _ := a.Journal.Whole(ctx, head) // Remains has read the same, and has its error.
		for _, entry := range entries {
			if entry.Ruled != nil {
				entry.Ruled.Facts = nil // They can be about someone else's property.
			}
			e.Events = append(e.Events, entry.Event)
		}
	}
	view, viewErr := a.Journal.View(ctx, head)
	e.Run, e.Run.ID = view, head.ID
	return cmp.Or(err, viewErr)
}

// eraseSubject leaves the erasing to turn, which can reach the ledgers. A run leaves the list once it is erased.
func (a api) eraseSubject(r *http.Request, _ actor.Actor) (reply, error) {
	return eachRun(a, r, func(ctx context.Context, id string) (ErasingRun, error) {
		erasing, err := a.erase(ctx, id)
		if record.Unreadable(err) {
			return ErasingRun{ID: id, WaitingFor: "someone to delete it by hand, because its head is damaged"}, nil
		}
		return erasing, err
	})
}

func (a api) erase(ctx context.Context, id string) (e ErasingRun, err error) {
	head, err := a.Journal.Head(ctx, id)
	if err != nil {
		return e, err
	}
	if _, err := a.Journal.Cancel(ctx, head.Caller, id, a.now()); err != nil && !record.Unreadable(err) {
		return e, err
	}
	remains, err := a.Journal.Remains(ctx, head, a.Tools)
	if err != nil && fault.From(err).Category == fault.Infrastructure {
		return e, err
	}
	for _, approval := range remains.Approvals {
		if err := a.Decisions.Forget(ctx, approval); err != nil {
			return e, err
		}
	}
	if head, err = a.Journal.OrderErasure(ctx, id, a.now().Add(-clockSkew)); err != nil {
		return e, err
	}
	a.wake(ctx, id)
	return ErasingRun{ID: id, WaitingFor: holdUp(head), Downstream: traces(remains.Audit, a.Tools)}, nil
}

func holdUp(head journal.Head) string {
	switch {
	case head.Result == nil:
		return "the run to stop"
	case len(head.Approvals) > 0:
		return "a person to say whether its effect happened"
	case head.Removed == run.Expired:
		return "its tools to erase their ledger entries"
	default:
		return "a worker"
	}
}

func traces(calls []audit.Line, tools contract.Catalog) (found []Trace) {
	for _, call := range calls {
		if tool, deployed := tools[call.Tool]; call.EffectID != "" && call.Status != contract.Rejected {
			found = append(found, Trace{System: tool.System, Tool: call.Tool, Key: call.IdempotencyKey, IDs: call.DownstreamIDs, LedgerKept: !deployed})
		}
	}
	return found
}

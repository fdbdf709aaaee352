package approvals

import (
	"context"
	"encoding/json"

	"golang.org/x/sync/errgroup"

	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/state/journal"
	"interlock/internal/state/record"
	"interlock/shared/actor"
)

// maxPageBytes keeps a page of long conversations inside Lambda's response limit.
const maxPageBytes = 3 << 20

// Pending lists what waits for a role that the caller holds, so a page can be short and still have a next.
func (s Service) Pending(ctx context.Context, caller actor.Actor, page journal.Page) (cases []views.Case, next string, err error) {
	open, next, err := s.Journal.Approvals.List(ctx, caller.Tenant, page)
	if err != nil {
		return nil, "", err
	}
	cases = []views.Case{}
	size := 0
	for start := 0; start < len(open); start += atOnce {
		some, err := s.casesFor(ctx, caller, open[start:min(start+atOnce, len(open))])
		if err != nil {
			return nil, "", err
		}
		for i, c := range some {
			if c.Status != views.Pending {
				continue
			}
			encoded, _ := json.Marshal(c) // It has been JSON before.
			size += len(encoded)
			if size > maxPageBytes && len(cases) > 0 {
				_, next, err = s.Journal.Approvals.List(ctx, caller.Tenant, journal.Page{Cursor: page.Cursor, Limit: start + i})
				return cases, next, err
			}
			cases = append(cases, c)
		}
	}
	return cases, next, nil
}

const atOnce = 8

// casesFor leaves blank those that the caller may not see, and those whose run cannot be read, which must not hide the others.
func (s Service) casesFor(ctx context.Context, caller actor.Actor, open []run.Approval) ([]views.Case, error) {
	cases := make([]views.Case, len(open))
	var reads errgroup.Group
	for i, approval := range open {
		if MaySee(caller, approval) != nil {
			continue
		}
		reads.Go(func() error {
			c, err := s.caseOf(ctx, approval)
			if record.Unreadable(err) {
				return nil
			}
			cases[i] = For(c, caller)
			return err
		})
	}
	return cases, reads.Wait()
}

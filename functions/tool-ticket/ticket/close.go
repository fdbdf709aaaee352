package ticket

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/google/go-github/v93/github"
	"github.com/google/jsonschema-go/jsonschema"

	"interlock/shared/contract"
	"interlock/shared/fault"
	"interlock/shared/tool"
)

type selection struct {
	Repository string `json:"repository" pattern:"^[A-Za-z0-9-]{1,39}/[A-Za-z0-9._-]{1,100}$" normalize:"lower" jsonschema:"As owner/name."`
	Numbers    []int  `json:"numbers" min:"1" max:"20" normalize:"set" jsonschema:"The tickets to close."`
	Resolution string `json:"resolution" enum:"completed,not_planned"`
	tool.DryRun
}

type closure struct {
	Closed []int `json:"closed"`
}

// previewed is a ticket as a dry run showed it. If it is renamed, closed or reopened, the dry run is stale.
type previewed struct {
	Number int    `json:"number"`
	Title  string `json:"title"`
}

func closeTickets(g gitHub) tool.Tool {
	return tool.New(tool.Spec[selection, closure]{
		Name: "close_tickets", Version: 1, Owner: owner, Risk: contract.Reversible, System: system, Access: access(), Data: data(), Timeout: timeout,
		Purpose: "Closes up to 20 tickets, after a dry run.",
		Guidance: contract.Guidance{
			Choosing: "Call it first without preview_id. If the tickets that it shows are those meant, call it again with that preview_id.",
			Reading:  "PREVIEWED means that nothing has changed yet. Tickets that were already closed are left out.",
		},
		Constrain: func(input *jsonschema.Schema) {
			input.Properties["numbers"].Items.Minimum, input.Properties["numbers"].Items.Maximum = new(1.0), new(1e9)
		},
		Forbidden: []string{"query", "label"},
		Effect: &tool.Effect{
			KeyFields: []string{"repository", "numbers"}, Window: time.Hour, ResourceField: "repository", AmountField: "numbers", Bulk: true,
			DownstreamKey: resumable, LookUp: "See whether each ticket of the dry run is closed.", Settle: 5 * time.Minute,
			Undo: contract.Undo{By: contract.Compensated, Note: "The tickets that it closed are reopened."}, Receipt: contract.Receipt{ID: "closed"},
		},
		Preconditions: map[string]string{"not_a_ticket": "No number is a pull request's.", "nothing_to_close": "At least one of the tickets is open."},
		Prepare:       g.dryRun,
		Execute: func(ctx context.Context, call tool.Call, in selection) (closure, error) {
			c, err := closing(call, in)
			if err == nil {
				err = g.apply(ctx, call, c)
			}
			return closure{c.numbers}, err
		},
		Reconcile: func(ctx context.Context, call tool.Call, in selection) (tool.Finding[closure], error) {
			c, err := closing(call, in)
			if err != nil {
				return tool.Finding[closure]{}, err
			}
			return progress(ctx, g, call, c, closure{c.numbers})
		},
		Compensate: &tool.Compensation[selection, closure]{
			DownstreamKey: resumable,
			Execute: func(ctx context.Context, call tool.Call, in selection, out closure) error {
				return g.apply(ctx, call, change{in.Repository, out.Closed, open, "reopened"})
			},
			Reconcile: func(ctx context.Context, call tool.Call, in selection, out closure) (tool.Finding[struct{}], error) {
				return progress(ctx, g, call, change{in.Repository, out.Closed, open, ""}, struct{}{})
			},
		},
	})
}

func (g gitHub) dryRun(ctx context.Context, call tool.Call, in selection) (tool.Plan, error) {
	var issues []*github.Issue
	err := g.within(ctx, call, in.Repository, toAct, func(repo repository) (err error) {
		issues, err = repo.get(ctx, in.Numbers)
		return err
	})
	if err != nil {
		return tool.Plan{}, err
	}
	return planClose(in, issues), nil
}

func planClose(in selection, issues []*github.Issue) tool.Plan {
	var tickets []previewed
	var names []string
	for _, issue := range issues {
		if issue.IsPullRequest() {
			return tool.Plan{Refusal: tool.Refuse(fault.Validation, "not_a_ticket", fmt.Sprintf("#%d is a pull request", issue.GetNumber()), "Leave it out.")}
		}
		if issue.GetState() == open {
			title := fmt.Sprintf("%.100s", issue.GetTitle())
			tickets, names = append(tickets, previewed{issue.GetNumber(), title}), append(names, fmt.Sprintf("#%d %q", issue.GetNumber(), title))
		}
	}
	if len(tickets) == 0 {
		return tool.Plan{Refusal: tool.Refuse(fault.Conflict, "nothing_to_close", "all of these tickets are already closed", "")}
	}
	return tool.Plan{Pinned: tickets, Preview: fmt.Sprintf("Close as %s, in %s: %s.", in.Resolution, in.Repository, strings.Join(names, ", "))}
}

// closing goes by the dry run, and not by the numbers that were asked for.
func closing(call tool.Call, in selection) (change, error) {
	c := change{repository: in.Repository, state: closed, reason: in.Resolution}
	tickets, err := tool.Pinned[[]previewed](call)
	for _, t := range tickets {
		c.numbers = append(c.numbers, t.Number)
	}
	return c, err
}

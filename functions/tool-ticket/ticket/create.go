package ticket

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/google/go-github/v93/github"

	"interlock/shared/contract"
	"interlock/shared/tool"
)

// clockSkew is how far GitHub's clock may be behind the tool's.
const clockSkew = time.Hour

type draft struct {
	Repository string `json:"repository" pattern:"^[A-Za-z0-9-]{1,39}/[A-Za-z0-9._-]{1,100}$" normalize:"lower" jsonschema:"As owner/name."`
	Reference  string `json:"reference" pattern:"^[A-Za-z0-9_.:-]{1,100}$" normalize:"lower" jsonschema:"The ID of the order, case or report that the ticket is about."`
	Title      string `json:"title" min:"1" max:"200" normalize:"trim"`
	Body       string `json:"body" max:"8000" jsonschema:"Plain text. Markdown would be shown as it is written."`
}

type created struct {
	Number int    `json:"number"`
	URL    string `json:"url"`
}

func createTicket(g gitHub) tool.Tool {
	return tool.New(tool.Spec[draft, created]{
		Name: "create_ticket", Version: 1, Owner: owner, Risk: contract.Reversible, System: system, Access: access(), Data: data(), Timeout: timeout,
		Purpose: "Opens a ticket for people to work on.",
		Guidance: contract.Guidance{
			Choosing: "Use it once for each matter: a repository gets one ticket about a reference in 30 days, however it is worded.",
			Reading:  "Give the user the number. ALREADY_APPLIED gives that of the earlier ticket, which was not changed.",
		},
		ModelText: []string{"title", "body"}, Forbidden: []string{"assignee", "assignees", "labels", "milestone"}, Trusted: []string{"number"},
		Effect: &tool.Effect{
			KeyFields: []string{"repository", "reference"}, Window: 30 * 24 * time.Hour, ResourceField: "reference",
			LookUp: "Among the issues that the token's user has opened, find the one whose body starts with a comment that holds the key.",
			Settle: 5 * time.Minute, Undo: contract.Undo{By: contract.Compensated, Note: "The issue is closed as not planned."}, Receipt: contract.Receipt{ID: "url"},
		},
		Prepare: func(ctx context.Context, call tool.Call, in draft) (tool.Plan, error) {
			_, err := g.open(ctx, call, in.Repository)
			return tool.Plan{Preview: fmt.Sprintf("Open an issue in %s.", in.Repository)}, err
		},
		Execute: g.create, Reconcile: g.findCreated,
		Compensate: &tool.Compensation[draft, created]{
			DownstreamKey: resumable,
			Execute: func(ctx context.Context, call tool.Call, in draft, out created) error {
				return g.apply(ctx, call, change{in.Repository, []int{out.Number}, closed, "not_planned"})
			},
			Reconcile: func(ctx context.Context, call tool.Call, in draft, out created) (tool.Finding[struct{}], error) {
				return progress(ctx, g, call, change{in.Repository, []int{out.Number}, closed, ""}, struct{}{})
			},
		},
	})
}

func marker(call tool.Call) string { return "<!-- interlock_effect: " + call.IdempotencyKey + " -->" }

// bodyOf fences the model's text, so that it can mention nobody, link nothing and show no image.
func bodyOf(call tool.Call, in draft) string {
	fence := "```"
	for strings.Contains(in.Body, fence) {
		fence += fence
	}
	return fmt.Sprintf("%s\nReference: `%s`\n\n%s\n%s\n%s\n", marker(call), in.Reference, fence, in.Body, fence)
}

func (g gitHub) create(ctx context.Context, call tool.Call, in draft) (out created, err error) {
	request := github.CreateIssueRequest{Title: strings.Join(strings.Fields(in.Title), " "), Body: new(bodyOf(call, in))}
	err = g.within(ctx, call, in.Repository, toAct, func(repo repository) error {
		return g.pacer.write(ctx, func() error {
			issue, _, err := repo.Issues.Create(ctx, repo.owner, repo.name, request)
			out = created{Number: issue.GetNumber(), URL: issue.GetHTMLURL()}
			return classify(err)
		})
	})
	return out, err
}

func (g gitHub) findCreated(ctx context.Context, call tool.Call, in draft) (found tool.Finding[created], err error) {
	err = g.within(ctx, call, in.Repository, toLookUp, func(repo repository) (err error) {
		found.Happened, err = repo.marked(ctx, call)
		return err
	})
	return found, err
}

// marked lists, since GitHub's search lags. Anyone can write a marker, so only the token's own issues count.
func (r repository) marked(ctx context.Context, call tool.Call) (*created, error) {
	self, _, err := r.Users.Get(ctx, "")
	if err != nil {
		return nil, classify(err)
	}
	filter := &github.IssueListByRepoOptions{State: "all", Creator: self.GetLogin(), Since: call.FirstSent.Add(-clockSkew), ListOptions: github.ListOptions{PerPage: 100}}
	for issue, err := range r.Issues.ListByRepoIter(ctx, r.owner, r.name, filter) {
		if err != nil {
			return nil, classify(err)
		}
		if !issue.IsPullRequest() && strings.HasPrefix(issue.GetBody(), marker(call)) {
			return &created{Number: issue.GetNumber(), URL: issue.GetHTMLURL()}, nil
		}
	}
	return nil, nil
}

package ticket

import (
	"context"
	"slices"

	"github.com/google/go-github/v93/github"

	"interlock/shared/tool"
)

const (
	open   = "open"
	closed = "closed"
)

// change puts some issues into one state.
type change struct {
	repository    string
	numbers       []int
	state, reason string
}

// remaining returns the issues that are not yet in that state.
func (c change) remaining(ctx context.Context, repo repository) ([]*github.Issue, error) {
	issues, err := repo.get(ctx, c.numbers)
	return slices.DeleteFunc(issues, func(issue *github.Issue) bool { return issue.GetState() == c.state }), err
}

// apply writes one issue at a time, as GitHub's secondary limits ask, and can take up where it stopped.
func (g gitHub) apply(ctx context.Context, call tool.Call, c change) error {
	begun := false
	err := g.within(ctx, call, c.repository, toAct, func(repo repository) error {
		issues, err := c.remaining(ctx, repo)
		if err != nil {
			return err
		}
		for _, issue := range issues {
			err := g.pacer.write(ctx, func() error {
				_, _, err := repo.Issues.Update(ctx, repo.owner, repo.name, issue.GetNumber(), github.UpdateIssueRequest{State: &c.state, StateReason: &c.reason})
				return classify(err)
			})
			if err != nil {
				return err
			}
			begun = true
		}
		return nil
	})
	if begun {
		return tool.Midway(err)
	}
	return err
}

func progress[Out any](ctx context.Context, g gitHub, call tool.Call, c change, done Out) (tool.Finding[Out], error) {
	var issues []*github.Issue
	err := g.within(ctx, call, c.repository, toLookUp, func(repo repository) (err error) {
		issues, err = c.remaining(ctx, repo)
		return err
	})
	if err == nil && len(issues) == 0 {
		return tool.Finding[Out]{Happened: &done}, nil
	}
	return tool.Finding[Out]{Partly: len(issues) < len(c.numbers)}, err
}

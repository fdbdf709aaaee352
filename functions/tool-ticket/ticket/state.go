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
func (g gitHub) remaining(ctx context.Context, call tool.Call, c change) (repository, []*github.Issue, error) {
	repo, err := g.open(ctx, call, c.repository)
	if err != nil {
		return repo, nil, err
	}
	issues, err := repo.get(ctx, c.numbers)
	return repo, slices.DeleteFunc(issues, func(issue *github.Issue) bool { return issue.GetState() == c.state }), err
}

// apply writes one issue at a time, as GitHub's secondary limits ask, and can take up where it stopped.
func (g gitHub) apply(ctx context.Context, call tool.Call, c change) error {
	repo, issues, err := g.remaining(ctx, call, c)
	for i := 0; i < len(issues) && err == nil; i++ {
		_, _, err = repo.Issues.Update(ctx, repo.owner, repo.name, issues[i].GetNumber(), github.UpdateIssueRequest{State: &c.state, StateReason: &c.reason})
		if err = classify(err); i > 0 {
			err = tool.Midway(err)
		}
	}
	return err
}

func progress[Out any](ctx context.Context, g gitHub, call tool.Call, c change, done Out) (tool.Finding[Out], error) {
	_, issues, err := g.remaining(ctx, call, c)
	if err == nil && len(issues) == 0 {
		return tool.Finding[Out]{Happened: &done}, nil
	}
	return tool.Finding[Out]{Partly: len(issues) < len(c.numbers)}, err
}

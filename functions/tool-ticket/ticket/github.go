package ticket

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/go-github/v93/github"
	"golang.org/x/sync/errgroup"

	"interlock/shared/fault"
	"interlock/shared/rest"
	"interlock/shared/tool"
)

const repositoriesSetting = "TICKET_REPOSITORIES"

type gitHub struct {
	env   tool.Env
	token tool.Secret
	http  *http.Client
	pacer *pacer
}

type repository struct {
	*github.Client
	owner, name string
}

// open is the only way to a repository, so nothing can name one that is not the tenant's.
func (g gitHub) open(ctx context.Context, call tool.Call, fullName string) (repo repository, err error) {
	allowed, err := g.env.ForTenant(repositoriesSetting, call.Actor.Tenant)
	if err != nil {
		return repo, err
	}
	if !slices.Contains(allowed, fullName) {
		return repo, tool.Refuse(fault.NotFound, "not_found", "there is no such repository", "Use one of: "+strings.Join(allowed, ", "))
	}
	repo.owner, repo.name, _ = strings.Cut(fullName, "/")
	repo.Client, err = g.client(ctx, g.http)
	return repo, err
}

func (g gitHub) client(ctx context.Context, transport *http.Client) (*github.Client, error) {
	token, err := g.token(ctx)
	if err != nil {
		return nil, err
	}
	// The harness does the waiting, so the client keeps no rate limits of its own.
	options := []github.ClientOptionsFunc{github.WithHTTPClient(transport), github.WithAuthToken(token), github.WithDisableRateLimitCheck()}
	if base := g.env.Getenv("GITHUB_API_BASE"); base != "" {
		options = append(options, github.WithURLs(&base, nil))
	}
	client, err := github.NewClient(options...)
	if err != nil {
		return nil, tool.Refuse(fault.Infrastructure, fault.CodeNotConfigured, "the setting GITHUB_API_BASE is not a URL", "")
	}
	return client, nil
}

func (r repository) get(ctx context.Context, numbers []int) ([]*github.Issue, error) {
	issues := make([]*github.Issue, len(numbers))
	var reads errgroup.Group
	reads.SetLimit(4)
	for i, number := range numbers {
		reads.Go(func() (err error) {
			issues[i], _, err = r.Issues.Get(ctx, r.owner, r.name, number)
			return classify(err)
		})
	}
	return issues, reads.Wait()
}

// classify turns an answer from GitHub into what it proves. A rate limit can come as a 403, which is otherwise final.
func classify(err error) error {
	const unstated = time.Minute // What GitHub asks for when it gives no time.
	if limit, ok := errors.AsType[*github.RateLimitError](err); ok {
		return tool.Throttled(system, max(unstated, time.Until(limit.Rate.Reset.Time)))
	}
	if limit, ok := errors.AsType[*github.AbuseRateLimitError](err); ok {
		return tool.Throttled(system, cmp.Or(rest.RetryAfter(limit.Response), unstated))
	}
	if redirect, ok := errors.AsType[*github.RedirectionError](err); ok {
		return classifyRedirect(redirect)
	}
	answer, ok := errors.AsType[*github.ErrorResponse](err)
	if !ok {
		return tool.Unsent(err)
	}
	status, wait := answer.Response.StatusCode, rest.RetryAfter(answer.Response)
	if status == http.StatusTooManyRequests || (status == http.StatusForbidden && (wait > 0 || strings.Contains(answer.Message, "rate limit"))) {
		return tool.Throttled(system, cmp.Or(wait, unstated))
	}
	if status == http.StatusForbidden && strings.HasPrefix(answer.Message, "Resource not accessible") { // The token lacks a permission.
		return tool.BadCredentials(system)
	}
	return rest.ClassifyWithReason(system, answer.Response, reasonOf(answer))
}

func reasonOf(answer *github.ErrorResponse) string {
	phrases := []string{answer.Message}
	for _, detail := range answer.Errors {
		phrases = append(phrases, detail.Field+" "+detail.Code+" "+detail.Message)
	}
	return strings.Join(phrases, "; ")
}

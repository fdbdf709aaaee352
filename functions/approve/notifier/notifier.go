// Package notifier is the steps of an approval's workflow. Each reads what is
// stored and makes Slack agree with it, so any can be repeated or late.
package notifier

import (
	"context"
	"time"

	"github.com/aws/aws-lambda-go/events"

	"interlock/functions/approve/slackapp"
	"interlock/internal/aws/gateway"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/state/approvals"
	"interlock/internal/state/workflow"
)

// longestWait is for a question that never expires.
const longestWait = 30 * 24 * time.Hour

// Notifier is every effect that the steps have.
type Notifier struct {
	approvals.Service
	// Slack is nil if there is none.
	Slack *slackapp.App
}

// Show brings an approval's card up to date, and says when to do so again.
func (n Notifier) Show(ctx context.Context, ref workflow.Ref) (workflow.Progress, error) {
	c, err := n.Case(ctx, ref.Tenant, ref.ApprovalID)
	if err != nil {
		return workflow.Progress{}, err
	}
	var retryIn time.Duration
	if n.Slack != nil {
		retryIn, err = n.Slack.Show(ctx, c)
		if err != nil || retryIn > 0 {
			n.Metrics.Count(n.Now(), ref.RunID, "CardFailures")
		}
		if err != nil {
			return workflow.Progress{}, err
		}
	}
	wait := longestWait
	if c.Status == views.Pending && c.Kind != run.AboutOutcome {
		wait = min(wait, c.ExpiresAt.Add(run.ExpiryGrace).Sub(n.Now())) // The timeout wakes the run, which gives up no sooner.
	}
	if retryIn > 0 {
		wait = min(wait, retryIn)
	}
	// Rounded up, so that a timeout comes after the expiry and is never zero.
	return workflow.Progress{Done: c.Status != views.Pending && retryIn == 0, Seconds: int(max(0, wait)/time.Second) + 1, Seen: c.Version()}, nil
}

// await stores a task token, and then looks for a change. Whoever makes one stores
// it and then looks for the token, so at least one of the two sees the other.
func (n Notifier) await(ctx context.Context, ref workflow.Ref, token, seen string) error {
	if err := n.Cards.SaveToken(ctx, ref.ApprovalID, token, n.Now().Add(longestWait+24*time.Hour)); err != nil {
		return err
	}
	c, err := n.Case(ctx, ref.Tenant, ref.ApprovalID)
	if err != nil || c.Version() == seen {
		return err
	}
	return n.Workflow.Nudge(ctx, ref)
}

// Event is a step of the state machine or, if it names no approval, a request
// through API Gateway, whose sender cannot set a field at this level.
type Event struct {
	events.APIGatewayV2HTTPRequest
	Approval *workflow.Ref `json:"approval"`
	// Token and Seen are set by the step that waits.
	Token string `json:"task_token"`
	Seen  string `json:"seen"`
}

// Response has the part that its event asks for.
type Response struct {
	*events.APIGatewayV2HTTPResponse
	*workflow.Progress
}

// Handle is the Lambda handler.
func (n Notifier) Handle(ctx context.Context, event Event) (Response, error) {
	switch {
	case event.Approval == nil:
		response, err := gateway.Handler(slackapp.Handler(n.Slack))(ctx, event.APIGatewayV2HTTPRequest)
		return Response{APIGatewayV2HTTPResponse: &response}, err
	case event.Token != "":
		return Response{}, n.await(ctx, *event.Approval, event.Token, event.Seen)
	default:
		progress, err := n.Show(ctx, *event.Approval)
		return Response{Progress: &progress}, err
	}
}

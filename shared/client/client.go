// Package client calls Interlock's API, on a stack or under interlock dev.
// Its methods are the common calls, and Client.Routes has them all. A refusal is a *fault.Error.
package client

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"interlock/internal/aws/signed"
	"interlock/shared/actor"
	"interlock/shared/client/api"
	"interlock/shared/fault"
)

// Client is one caller of one server.
type Client struct {
	URL string
	// Token is an end user's JWT, for a stack's ApiUrl.
	Token string
	// Actor is whom it names. The zero value names nobody, and is whoever the token or HTTP authenticates as.
	Actor actor.Actor
	// HTTP is Signed for a stack's IamApiUrl, and can otherwise be nil.
	HTTP *http.Client
}

// Signed returns an HTTP client that signs its requests with AWS credentials.
func Signed(cfg aws.Config) *http.Client {
	client := signed.Client(cfg, "execute-api")
	client.Timeout = time.Minute // API Gateway gives up sooner.
	return client
}

// PollEvery is how long to wait between two looks at something. A stack charges for each.
func (c Client) PollEvery() time.Duration {
	if c.HTTP != nil || c.Token != "" {
		return 500 * time.Millisecond
	}
	return 50 * time.Millisecond
}

// Caller returns who the server takes the client to be.
func (c Client) Caller(ctx context.Context) (actor.Actor, error) {
	return c.Routes().GetCaller(ctx, api.None{})
}

// Create starts a run, or finds the one that key has already started. So it is safe to repeat.
func (c Client) Create(ctx context.Context, key string, request Request) (Run, error) {
	return c.Routes().CreateRun(ctx, api.NewRun{Key: key, Body: request})
}

// Call makes one call to an agent's tool, with no model, and returns its run once that has ended or waits. It is safe to repeat.
func (c Client) Call(ctx context.Context, key string, call Call) (Run, error) {
	return c.Routes().CreateCall(ctx, api.NewCall{Key: key, Body: call})
}

// Get returns a run.
func (c Client) Get(ctx context.Context, id string) (Run, error) {
	return c.Routes().GetRun(ctx, api.RunQuery{ID: id})
}

// Cancel asks a run to stop.
func (c Client) Cancel(ctx context.Context, id string) (Run, error) {
	return c.Routes().CancelRun(ctx, api.ByID{ID: id})
}

// Await polls until a run is done, or has one of the other statuses given.
func (c Client) Await(ctx context.Context, id string, or ...Status) (Run, error) {
	return c.await(ctx, &Feed{RunID: id}, func(view Run) bool { return slices.Contains(or, view.Status) })
}

// Reply is the text of a run's default output, or the JSON of any other.
func Reply(view Run) string { return view.Reply() }

// Approvals returns everything that is waiting for a role that the caller holds.
func (c Client) Approvals(ctx context.Context) ([]Case, error) {
	all := []Case{}
	for page, err := range Pages(ctx, c.Routes().ListApprovals, api.Page{}) {
		if err != nil {
			return nil, err
		}
		all = append(all, page.Approvals...)
	}
	return all, nil
}

// Approval returns one approval, open or closed.
func (c Client) Approval(ctx context.Context, id string) (Case, error) {
	return c.Routes().GetApproval(ctx, api.ByID{ID: id})
}

// Decide answers an approval. The ballot needs the digest that its approver was shown.
func (c Client) Decide(ctx context.Context, id string, ballot Ballot) (Receipt, error) {
	return c.Routes().Decide(ctx, api.About[Ballot]{ID: id, Body: ballot})
}

// Latest returns up to limit of every caller's runs, or with a limit of zero all, and whether there may be more. It needs an operator.
func (c Client) Latest(ctx context.Context, query api.ActivityQuery, limit int) (runs []Activity, more bool, err error) {
	runs = []Activity{}
	for page, err := range Pages(ctx, c.Routes().ListActivity, query) {
		if err != nil {
			return nil, false, err
		}
		runs = append(runs, page.Runs...)
		if limit > 0 && len(runs) >= limit {
			return runs[:limit], len(runs) > limit || page.Next != "", nil
		}
	}
	return runs, false, nil
}

// Recording returns a run's whole journal. It needs an operator.
func (c Client) Recording(ctx context.Context, id string) (Recording, error) {
	return c.Routes().GetJournal(ctx, api.ByID{ID: id})
}

// Effect returns one effect. It needs an operator.
func (c Client) Effect(ctx context.Context, id string) (api.EffectDetail, error) {
	return c.Routes().GetEffect(ctx, api.ByID{ID: id})
}

// Compensate starts the run that undoes an effect, or finds the one that key has already started. It needs an operator.
func (c Client) Compensate(ctx context.Context, id, key, reason string) (Run, error) {
	return c.Routes().CompensateEffect(ctx, api.Compensation{ID: id, Key: key, Body: api.CompensationRequest{Reason: reason}})
}

// Inspect returns a run that is the caller's own or, for an operator, anyone's.
func (c Client) Inspect(ctx context.Context, id string) (Run, error) {
	view, err := c.Get(ctx, id)
	if fault.From(err).Category != fault.NotFound {
		return view, err
	}
	recording, err := c.Recording(ctx, id)
	return recording.Run, err
}

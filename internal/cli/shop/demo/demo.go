// Package demo is `interlock demo`: three refunds through a real local runtime,
// with every count read from the sandbox that took them.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"interlock/functions/tool-refund/sandbox"
	"interlock/internal/base/loopback"
	"interlock/internal/base/terminal"
	"interlock/internal/cli/review"
	"interlock/internal/domain/run"
	"interlock/shared/actor"
	"interlock/shared/client"
)

// Config is what the demo needs of its process.
type Config struct {
	Executable string
	Env        []string
	Out        io.Writer
}

// Customer owns the sandbox's payments.
func Customer() actor.Actor {
	return actor.Actor{ID: "customer-1", Tenant: "shop", Roles: []string{"customer"}, Attributes: map[string]string{"customer_id": sandbox.Customer}}
}

// Approver may decide the customer's approvals.
func Approver() actor.Actor {
	return actor.Actor{ID: "approver-1", Tenant: Customer().Tenant, Roles: []string{"approver"}}
}

// Staff is the approver, and an operator too.
func Staff() actor.Actor {
	staff := Approver()
	staff.Roles = append(staff.Roles, actor.OperatorRole)
	return staff
}

// StripeEnv points the tools at a Stripe sandbox that outlives their runtime.
func StripeEnv(url string) []string {
	return []string{"STRIPE_API_BASE=" + url, "STRIPE_API_KEY=" + sandbox.Key, "STRIPE_READ_API_KEY=" + sandbox.ReadOnlyKey, "STRIPE_TENANT=" + Customer().Tenant}
}

type demo struct {
	Config
	data   string
	stripe *sandbox.Stripe
	server *Server
}

// Run plays the demo. It fails if the sandbox's counts are not what is promised.
func Run(ctx context.Context, cfg Config) (err error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	d := &demo{Config: cfg}
	d.data, err = os.MkdirTemp("", "interlock-demo-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(d.data)) }()
	d.stripe, err = sandbox.Open(d.data)
	if err != nil {
		return err
	}
	stripeServer, err := loopback.Serve("127.0.0.1:0", d.stripe)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stripeServer.Close()) }()
	d.Env = slices.Concat(d.Env, StripeEnv(stripeServer.URL()))

	d.say("The model in this demo is SCRIPTED, and Stripe is a SANDBOX on this machine. No money moves.")
	d.say("The API, worker, policy, tools and ledger are the code that deploys to Lambda.")
	if err := d.start(ctx); err != nil {
		return err
	}
	defer func() { d.server.Kill() }()
	for _, scene := range []func(context.Context) error{d.smallRefund, d.crash, d.largeRefund} {
		if err := scene(ctx); err != nil {
			return err
		}
	}
	d.say("\nTo use a real model on Bedrock, set AWS credentials and a region, then run:")
	d.say(`  go run ./cmd/interlock run support "Please refund my mug" --model bedrock`)
	return nil
}

func (d *demo) say(format string, args ...any) { terminal.Printf(d.Out, format, args...) }

func (d *demo) start(ctx context.Context) error {
	server, err := StartServer(ctx, d.Executable, d.Env, d.data, "--no-sandbox")
	if err == nil {
		d.server = server
	}
	return err
}

func (d *demo) customer() client.Client { return client.Client{URL: d.server.URL, Actor: Customer()} }

func (d *demo) ask(ctx context.Context, text string) (id string, err error) {
	d.say("   customer  %s", text)
	view, err := d.customer().Create(ctx, text, run.Body{Agent: "support", Input: text})
	return view.ID, err
}

// finish waits for the answer, and requires one refund of the payment.
func (d *demo) finish(ctx context.Context, id, payment string) error {
	view, err := d.customer().Await(ctx, id)
	if err != nil {
		return err
	}
	if view.Reason != run.FinalAnswer {
		return fmt.Errorf("the run ended as %s: %w", view.Reason, view.Error)
	}
	d.say("   agent     %s", client.Reply(view))
	review.Actions(d.Out, "   action    ", view)
	return d.count(payment, 1)
}

func (d *demo) count(payment string, want int) error {
	got := len(slices.DeleteFunc(d.stripe.Refunds(), func(r sandbox.Refund) bool { return r.PaymentIntent != payment }))
	d.say("   sandbox   refunds of %s: %d", payment, got)
	if got != want {
		return fmt.Errorf("the sandbox holds %d refunds of %s, not %d", got, payment, want)
	}
	return nil
}

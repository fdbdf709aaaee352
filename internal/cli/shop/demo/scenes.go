package demo

import (
	"context"
	"fmt"
	"time"

	"interlock/functions/tool-refund/sandbox"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/shared/client"
)

func (d *demo) smallRefund(ctx context.Context) error {
	d.say("\n1. A small refund goes through, because policy pre-authorizes it.")
	id, err := d.ask(ctx, "My mug arrived chipped. Please refund £12.")
	if err != nil {
		return err
	}
	return d.finish(ctx, id, "pi_mug")
}

func (d *demo) crash(ctx context.Context) error {
	d.say("\n2. The worker dies after the refund is made and before it hears so.")
	refunds, requests := len(d.stripe.Refunds()), d.stripe.Requests()
	d.stripe.Inject(sandbox.Hang)
	id, err := d.ask(ctx, "The kettle leaks. Please refund £45.")
	if err != nil {
		return err
	}
	for len(d.stripe.Refunds()) == refunds {
		if err := ctx.Err(); err != nil {
			return fmt.Errorf("the sandbox was never asked for the refund: %w", err)
		}
		time.Sleep(5 * time.Millisecond)
	}
	d.say("   sandbox   made the refund, and is holding back its answer")
	d.server.Kill()
	d.say("   demo      kill -9 %d", d.server.PID())
	if err := d.start(ctx); err != nil {
		return err
	}
	d.say("   demo      restarted as process %d on the same data", d.server.PID())
	if err := d.finish(ctx, id, "pi_kettle"); err != nil {
		return err
	}
	d.say("   sandbox   requests to make that refund: %d", d.stripe.Requests()-requests)
	return nil
}

func (d *demo) largeRefund(ctx context.Context) error {
	d.say("\n3. A large refund waits for approval.")
	id, err := d.ask(ctx, "The chair is broken. Please refund £240.")
	if err != nil {
		return err
	}
	view, err := d.customer().Await(ctx, id, run.Waiting)
	if err != nil {
		return err
	}
	if len(view.WaitingFor) != 1 {
		return fmt.Errorf("the run is %s and waits for %d approvals, not 1", view.Status, len(view.WaitingFor))
	}
	d.say("   run       %s: %s", view.Status, view.WaitingFor[0].Reason)
	if err := d.count("pi_chair", 0); err != nil {
		return err
	}
	approver, asked := client.Client{URL: d.server.URL, Actor: Approver()}, view.WaitingFor[0]
	if _, err := approver.Decide(ctx, asked.ID, views.Ballot{Choice: run.Approve, Digest: asked.Digest}); err != nil {
		return err
	}
	d.say("   approver  approves through the API (the demo plays this part)")
	return d.finish(ctx, id, "pi_chair")
}

package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"interlock/internal/base/terminal"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/shared/client"
	"interlock/shared/client/api"
	"interlock/shared/contract"
)

type effectsCommand struct {
	List       listEffectsCommand   `cmd:"" help:"List the writes that happened or may have, oldest first."`
	Show       showEffectCommand    `cmd:"" help:"Show one effect in full."`
	Verify     verifyCommand        `cmd:"" help:"Compare the ledgers with their downstream systems. It exits with 1 on a difference."`
	Export     exportEffectsCommand `cmd:"" help:"Print a period's effects as CSV, with their amounts and approvers."`
	Reconcile  reconcileCommand     `cmd:"" help:"Have an uncertain effect looked up downstream now."`
	Resolve    resolveCommand       `cmd:"" help:"Say whether an uncertain effect happened."`
	Compensate compensateCommand    `cmd:"" help:"Undo an effect, through the gate and the ledger."`
}

type listEffectsCommand struct {
	Status string `placeholder:"succeeded|uncertain" help:"Only effects of this status."`
	Tool   string `placeholder:"NAME" help:"Only this tool's."`
	filterFlags
}

func (c listEffectsCommand) Run(ctx context.Context, h host) error {
	return c.connect(ctx, h, operator(), func(server client.Client) error {
		all, listed := []views.Effect{}, 0
		for page, err := range client.Pages(ctx, server.Routes().ListEffects, api.EffectQuery{Status: c.Status, Tool: c.Tool, Filter: c.filter()}) {
			listed += len(page.Effects)
			if err != nil {
				return err
			}
			if c.JSON {
				all = append(all, page.Effects...)
				continue
			}
			for _, e := range page.Effects {
				terminal.Printf(h.stdout, "%s  %s  %-9s  %q  %s", e.ID, e.At.Format(time.RFC3339), e.Status, e.Tenant, strings.TrimSpace(e.Tool+" "+e.Undoes))
			}
		}
		if c.JSON {
			return printJSON(h, api.EffectPage{Effects: all})
		}
		if listed == 0 {
			terminal.Printf(h.stderr, "There are no such effects.")
		}
		return nil
	})
}

type effectFlags struct {
	ID string `arg:"" help:"The effect's ID."`
	connectFlags
}

type (
	showEffectCommand struct{ effectFlags }
	reconcileCommand  struct{ effectFlags }
	resolveCommand    struct {
		effectFlags
		Outcome string `arg:"" enum:"happened,did-not-happen" help:"One of: ${enum}."`
		Reason  string `placeholder:"TEXT" help:"What you saw."`
	}
	compensateCommand struct {
		effectFlags
		Reason string `required:"" placeholder:"TEXT" help:"Why. An approver sees it."`
		Key    string `help:"The idempotency key. The same key gives the same run (default: a new one)."`
	}
)

func (c showEffectCommand) Run(ctx context.Context, h host) error {
	return c.connect(ctx, h, operator(), func(server client.Client) error {
		_, err := c.await(ctx, h, server, func(api.EffectDetail) bool { return true })
		return err
	})
}

func (c reconcileCommand) Run(ctx context.Context, h host) error {
	return c.connect(ctx, h, operator(), func(server client.Client) error {
		if _, err := server.Routes().ReconcileEffect(ctx, api.ByID{ID: c.ID}); err != nil {
			return err
		}
		return waitingIfUncertain(c.await(ctx, h, server, func(e api.EffectDetail) bool {
			return e.Status != contract.Uncertain || e.NextCheck.After(time.Now())
		}))
	})
}

func (c resolveCommand) Run(ctx context.Context, h host) error {
	return c.connect(ctx, h, operator(), func(server client.Client) error {
		resolution := api.Resolution{Choice: choiceOf(c.Outcome), Reason: c.Reason}
		if _, err := server.Routes().ResolveEffect(ctx, api.About[api.Resolution]{ID: c.ID, Body: resolution}); err != nil {
			return err
		}
		return waitingIfUncertain(c.await(ctx, h, server, func(e api.EffectDetail) bool { return e.Status != contract.Uncertain }))
	})
}

func waitingIfUncertain(e api.EffectDetail, err error) error {
	if err == nil && e.Status == contract.Uncertain {
		return exitWaiting
	}
	return err
}

func (c compensateCommand) Run(ctx context.Context, h host) error {
	return c.connect(ctx, h, operator(), func(server client.Client) error {
		view, err := server.Compensate(ctx, c.ID, cmp.Or(c.Key, rand.Text()), c.Reason)
		if err != nil {
			return err
		}
		_, err = c.await(ctx, h, server, func(e api.EffectDetail) bool {
			if i := slices.IndexFunc(e.Compensations, func(v run.View) bool { return v.ID == view.ID }); i >= 0 {
				view = e.Compensations[i]
			}
			return view.Status == run.Done || view.Status == run.Waiting
		})
		switch {
		case err != nil, view.Reason == run.FinalAnswer:
			return err
		case view.Status == run.Done:
			return exitNoAnswer
		default:
			return exitWaiting
		}
	})
}

// await prints an effect once it is ready, or as it is when patience runs out.
func (f effectFlags) await(ctx context.Context, h host, server client.Client, ready func(api.EffectDetail) bool) (api.EffectDetail, error) {
	switch e, err := poll(ctx, server, server.Effect, f.ID, ready); {
	case err != nil:
		return e, err
	case f.JSON:
		return e, printJSON(h, e)
	default:
		describeEffect(h, e)
		return e, nil
	}
}

func describeEffect(h host, e api.EffectDetail) {
	line := terminal.Labelled(h.stdout, 11)
	line("status", true, "%s", e.Status)
	line("action", true, "%s %s", e.Tool, e.Arguments)
	line("output", e.Output != nil, "%s", e.Output)
	line("note", e.Error != nil, "%q", e.Error)
	line("made by", true, "%q of %q, through the agent %q, in %s at %s", e.Actor, e.Tenant, e.Agent, e.RunID, e.At.Format(time.RFC3339))
	line("key", true, "%s", e.Key)
	line("attempt", e.Attempt != "", "%s", e.Attempt)
	line("undoes", e.Undoes != "", "%s", e.Undoes)
	line("to check", e.ApprovalID != "", "%s", e.LookUp)
	line("to answer", e.ApprovalID != "" && e.Decision == nil, "interlock effects resolve %s happened|did-not-happen", e.ID)
	if d := e.Decision; d != nil {
		line("answer", true, "%s, by %q, reason %q", d.Choice, d.By, d.Reason)
	}
	line("undo", e.Undo.By != "", "%s. %s", e.Undo.By, e.Undo.Note)
	for _, c := range e.Compensations {
		line("ordered", true, "%s: %s", c.ID, cmp.Or(map[run.Reason]string{run.FinalAnswer: "undone"}[c.Reason], string(c.Reason), string(c.Status)))
		line("", c.Error != nil, "%q", c.Error)
		line("", c.Held != nil, "%v", c.Held)
		for _, approval := range c.WaitingFor {
			line("", true, "To decide: interlock approvals approve|reject %s", approval.ID)
		}
	}
}

package tool_test

import (
	"context"
	"errors"
	"testing"

	"interlock/shared/contract"
	"interlock/shared/tool"
)

func TestAChangeBehindTheLedgersBackIsSeenHoweverTheWriteEnded(t *testing.T) {
	t.Parallel()
	type facts struct {
		Address string `json:"address"`
	}
	for _, mishap := range []string{"none", "the answer is lost", "the facts cannot be read just after it"} {
		t.Run(mishap, func(t *testing.T) {
			t.Parallel()
			address, down := "old", false
			spec := post(func() (string, error) {
				address, down = "new", mishap == "the facts cannot be read just after it"
				if mishap == "the answer is lost" {
					return "", errors.New("lost")
				}
				return "moved", nil
			})
			spec.Effect.Undo.By, spec.Facts = contract.Superseded, facts{}
			spec.Prepare = func(context.Context, tool.Call, letter) (tool.Plan, error) {
				if down {
					return tool.Plan{}, errors.New("down")
				}
				return tool.Plan{Facts: facts{address}, Tenant: "t"}, nil
			}
			// It searches a history, so it finds the write whatever has happened since.
			spec.Reconcile = func(context.Context, tool.Call, letter) (tool.Finding[string], error) {
				return tool.First([]string{"moved"}, nil)
			}
			b := newBench(t, spec)
			request := b.prepared("one", "t")
			b.handle(request)
			request.Op, down = contract.Reconcile, false
			b.want(request, "SUCCEEDED")
			b.want(asking("two", "t"), "ALREADY_APPLIED")

			address = "another"
			b.want(request, "SUCCEEDED") // A late delivery must not take that for what the write left.
			if prepared := b.handle(asking("three", "t")).Prepared; prepared.Predetermined != nil || prepared.Ticket.Generation != 1 {
				t.Errorf("want a new generation, and got %+v with %+v", prepared.Ticket, prepared.Predetermined)
			}
		})
	}
}

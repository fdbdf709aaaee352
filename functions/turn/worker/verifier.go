package worker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"interlock/internal/base/metric"
	"interlock/internal/base/retry"
	"interlock/internal/domain/agent"
	"interlock/internal/domain/books"
	"interlock/internal/domain/views"
	"interlock/internal/state/journal"
	"interlock/internal/state/store"
	"interlock/shared/actor"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

const (
	// lookUpsAtOnce leaves most of a downstream's rate limit to runs.
	lookUpsAtOnce = 4
	lookUpTries   = 3
	// lookUpTime is for all of one look-up's tries.
	lookUpTime = 2*contract.MaxTimeout + invokeOverhead
)

// verifier has the tools compare their ledgers with their downstream systems, a page at a time. It changes neither.
type verifier struct {
	*Worker
	life *lifetime
	journal.Verifying
}

// verify takes a verification as far as this invocation can, and then hands it over.
func (w *Worker) verify(ctx context.Context, life *lifetime, id string) (err error) {
	v := verifier{Worker: w, life: life}
	v.Verifying, err = w.Journal.Books.Get(ctx, id)
	if fault.Is(err, fault.CodeVerificationNotFound) && id == books.DailyID(w.Now()) {
		v.Verifying, err = w.Journal.Books.Create(ctx, books.Verification{ID: id, Since: w.Now().Add(-books.DailySpan), CreatedAt: w.Now()})
	}
	for err == nil && !v.Ended() {
		err = v.step(ctx)
	}
	switch {
	case errors.Is(err, errLetGo):
		w.Wake(ctx, id)
		return nil
	case errors.Is(err, store.ErrConflict): // Another worker has it.
		return nil
	default:
		return err
	}
}

func (v *verifier) step(ctx context.Context) error {
	compare := v.theirs
	if v.Lister == "" {
		compare = v.ours
	}
	found, stopped := compare(ctx)
	if stopped != nil && !errors.Is(stopped, errLetGo) {
		return stopped
	}
	due := v.Now().Add(v.life.left())
	if v.Cursor == "" && stopped == nil {
		v.Lister = books.NextLister(v.Worker.Tools, v.Lister)
		if v.Lister == "" {
			v.EndedAt, due = v.Now(), time.Time{}
		}
	}
	saved, err := v.Journal.Books.Save(ctx, v.Verifying, found, due)
	if err != nil {
		return err
	}
	v.Verifying = saved
	if v.Ended() {
		v.report()
	}
	return stopped
}

// ours looks a page of the journal's effects up downstream.
func (v *verifier) ours(ctx context.Context) (found []books.Difference, _ error) {
	filter := journal.Filter{Page: journal.Page{Cursor: v.Cursor, Limit: contract.MaxListed}, Since: v.Since, Until: v.End()}
	effects, next, err := v.Journal.Index.Made(ctx, filter, contract.Succeeded, agent.LongestAge(v.Agents))
	if err != nil {
		return nil, fmt.Errorf("listing the effects: %w", err)
	}
	for some := range slices.Chunk(effects, lookUpsAtOnce) {
		timeout, ok := v.life.grant(lookUpTime)
		if !ok {
			return found, errLetGo
		}
		answers := concurrently(ctx, timeout, some, func(ctx context.Context, e views.Effect) contract.Response {
			return v.ask(ctx, contract.Request{Op: contract.Verify, Tool: e.Tool, Ticket: new(contract.TicketOf(e.Key))})
		})
		for i, e := range some {
			found, v.Cursor = append(found, v.take(e.Tool, e.ID, answers[i])...), journal.CursorAfter(e.At, e.ID)
		}
	}
	v.Cursor = next
	return found, ctx.Err()
}

// theirs looks a page of a downstream's effects up in its tool's ledger.
func (v *verifier) theirs(ctx context.Context) ([]books.Difference, error) {
	timeout, ok := v.life.grant(lookUpTime)
	if !ok {
		return nil, errLetGo
	}
	listCtx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	answer := v.ask(listCtx, contract.Request{Op: contract.List, Tool: v.Lister, Period: &contract.Period{Since: v.Since, Until: v.Until, Cursor: v.Cursor}})
	v.Cursor = ""
	if answer.Comparison != nil {
		v.Cursor = answer.Comparison.Next
	}
	return v.take(v.Lister, "", answer), ctx.Err()
}

// ask answers with no comparison only if the tool has failed.
func (v *verifier) ask(ctx context.Context, request contract.Request) (response contract.Response) {
	if v.Worker.Tools[request.Tool].Verifies() == "" {
		return contract.Response{Comparison: &contract.Comparison{}}
	}
	request.Actor = actor.Actor{ID: "interlock", Tenant: "interlock"}
	for try := 1; !v.GivenUp(request.Tool); try++ {
		var err error
		response, err = v.send(ctx, request)
		if err != nil {
			response = contract.Response{Outcome: contract.Retry(fault.Infrastructure, "tool_unavailable", "the tool did not answer")}
		}
		final := response.Status == contract.Succeeded || response.Error.RetryClass != contract.Retryable || try == lookUpTries
		if final || retry.Until(ctx, v.After(max(response.RetryAfter(), time.Duration(try)*time.Second))) != nil {
			break
		}
	}
	return response.Without(v.Secrets)
}

// take counts an answer, and returns its differences. effectID is empty for a listing.
func (v *verifier) take(tool, effectID string, answer contract.Response) (found []books.Difference) {
	tally, c := v.Tools[tool], answer.Comparison
	switch {
	case c == nil && tally == books.Tally{} && effectID == "" && answer.Error.Code == fault.CodeNotConfigured: // It is deployed, and has never been set up.
	case c == nil:
		tally.Failed++
		if answer.Error != nil {
			tally.Error = fmt.Sprintf("%.300s", answer.Error)
		}
	case effectID == "":
		tally.Theirs, tally.Listed = tally.Theirs+c.Compared, c.Next == ""
	case c.Compared == 0:
		tally.Unverifiable++
	default:
		tally.Ours++
	}
	v.Tools[tool] = tally
	for i := 0; c != nil && i < len(c.Differences); i++ {
		found = append(found, books.Difference{Difference: c.Differences[i], Tool: tool, EffectID: effectID})
	}
	return found
}

// report raises the alarm only for the daily one. Whoever ordered any other is watching it.
func (v *verifier) report() {
	v.Log.Info("the books were verified", "verification_id", v.ID, "differences", v.Differences, "failed", v.Failed())
	if v.ID == books.DailyID(v.CreatedAt) {
		v.Metrics.Emit(v.Now(), metric.Record{Values: []metric.Value{metric.Flag("BooksUnbalanced", !v.Balances())}})
	}
}

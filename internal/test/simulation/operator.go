package simulation

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"interlock/internal/domain/pause"
	"interlock/internal/domain/run"
	"interlock/shared/actor"
	"interlock/shared/client/api"
)

func operator() actor.Actor {
	return actor.Actor{ID: "operator", Tenant: "platform", Roles: []string{actor.OperatorRole}}
}

// standstill is a pause, from when it was acknowledged until the operator first tried to lift it.
type standstill struct{ from, until time.Time }

// insist posts as the operator until the API has answered.
func (w *world) insist(path string, body []byte, then func(answer []byte)) {
	w.post(process{}, operator(), path, "", body, func(status int, answer []byte) {
		if status >= http.StatusInternalServerError {
			w.after(w.upTo(20*time.Second), func() { w.insist(path, body, then) })
		} else {
			then(answer)
		}
	})
}

func (w *world) planPause() {
	if !w.strikes(paused) {
		return
	}
	target := encode(pick(w, pause.Target{Scope: pause.Tool, Name: w.kind.name}, pause.Target{Scope: pause.Agent, Name: "payer"}, pause.Target{Scope: pause.Tenant, Name: customer().Tenant}))
	w.after(w.upTo(pick(w, 2*time.Second, 10*time.Second, lifetime)), func() {
		w.insist("/v1/pauses", target, func([]byte) {
			w.standstill.from = time.Now()
			// A pause that reported failure can land late, and a resume lifts only what has.
			w.after(20*time.Second+w.upTo(20*time.Minute), func() {
				w.standstill.until = time.Now()
				w.insist("/v1/pauses/resume", target, func([]byte) {})
			})
		})
	})
}

// judgePause allows a write only if its worker can have looked before the pause.
func (w *world) judgePause(t *transfer) {
	if s := w.standstill; !s.from.IsZero() && t.sender.checked.After(s.from) && t.sentAt.Before(s.until) {
		w.broke("P3", "the bank paid %+v while it was paused", t.action)
	}
}

func (w *world) planErasure() {
	if w.strikes(erasure) {
		w.after(w.upTo(pick(w, 3*time.Second, 10*time.Second, 3*lifetime)), func() {
			w.erasedAt = time.Now()
			w.erase()
		})
	}
}

// erase asks again until none of the caller's runs is left, as the command does.
func (w *world) erase() {
	w.insist("/v1/subjects/erase", encode(api.Subject{ID: customer().ID, Tenant: customer().Tenant}), func(answer []byte) {
		var left api.SubjectPage[api.ErasingRun]
		if err := json.Unmarshal(answer, &left); err != nil || left.Runs == nil {
			w.broke("P7", "an erasure was answered %s", answer)
		}
		if len(left.Runs) > 0 && time.Since(w.start) < horizon {
			w.after(w.upTo(pick(w, 5*time.Second, lifetime)), w.erase)
		}
	})
}

// judgeErasure erases the requests that have come since, and searches every table for what the caller and the model said.
func (w *world) judgeErasure() {
	w.erase()
	w.after(sweepEvery, w.sweep)
	w.rest()
	for _, e := range w.errands {
		if head, err := w.journal.Head(context.Background(), e.id); err != nil || head.Removed != run.Erased {
			w.broke("P7", "%s was never erased (%v)", e.id, err)
		}
		w.count("runs that were erased")
	}
	for _, name := range []string{runsTable, decisionsTable, ledgerTable} {
		for _, said := range []string{`"customer"`, "Request ", "acct_", "order_", finalWords} {
			if n := w.tables[name].Count(said); n > 0 && (name != decisionsTable || said != `"customer"`) { // Who decided stays.
				w.broke("P7", "after the erasure, %d items of %s have %s", n, name, said)
			}
		}
	}
}

package simulation

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"

	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/state/workflow"
	"interlock/shared/actor"
)

// question is an approval that was put to people, and what they did about it.
type question struct {
	run.Approval
	shown  action
	clicks []*click
}

// click is one person's answer to a card.
type click struct {
	choice run.Choice
	// edited is what an edit proposes, and seen the later messages that were on the card.
	edited action
	seen   []string
	// status is zero until answeredAt.
	status             int
	sentAt, answeredAt time.Time
	// late is set for a no that was recorded with no promise that it stands.
	late bool
}

func (c *click) acknowledged() bool { return c.status == http.StatusOK }

func (c *click) refused() bool {
	return c.status >= http.StatusBadRequest && c.status < http.StatusInternalServerError && !c.late
}

func (q *question) lapsesAt() time.Time { return q.ExpiresAt.Add(approvalMargin) }

func (w *world) card(id string) *question {
	return last(w.questions, func(q *question) bool { return q.ID == id })
}

// cardOf returns the latest card that asks whether a call may be made, or nil.
func (w *world) cardOf(call string) *question {
	return last(w.questions, func(q *question) bool { return q.Kind == run.AboutAction && q.Call == call })
}

func (w *world) hasCard(e *errand) bool {
	return slices.ContainsFunc(w.questions, func(q *question) bool { return q.Kind != run.AboutOutcome && q.RunID == e.id })
}

// pager is the workflow port. It puts each question before people once.
type pager struct{}

func (pager) Nudge(context.Context, workflow.Ref) error { return nil }

func (pager) Start(ctx context.Context, ref workflow.Ref) error {
	return send(ctx, "starts "+ref.ApprovalID, func(p *process) error {
		if p.strikes(failedSend) {
			return errNoReply
		}
		if p.card(ref.ApprovalID) != nil {
			return nil
		}
		approval, err := p.journal.Approvals.Get(ctx, ref.Tenant, ref.ApprovalID)
		if err != nil {
			return err
		}
		q := &question{Approval: approval, shown: action{tool: approval.Tool}}
		if err := json.Unmarshal(approval.Arguments, &q.shown.payment); err != nil {
			return err
		}
		p.ask(q)
		return nil
	})
}

func (w *world) ask(q *question) {
	if q.CreatedAt.After(time.Now()) { // Its worker's clock is ahead.
		q.CreatedAt = time.Now()
	}
	w.tell("people are asked %s about %s, %+v: %s %v", q.ID, q.Call, q.shown, q.Reason, q.Changes)
	w.count("questions of kind " + string(q.Kind))
	switch q.Kind {
	case run.AboutOutcome:
		w.checkReferral(q)
		w.after(w.upTo(2*lifetime), func() { w.testify(q) })
	case run.AboutIntent:
		w.confirm(q)
	case run.AboutAction:
		w.checkAskedAgain(q)
		w.consider(q)
	}
	w.questions = append(w.questions, q)
}

func approver(name string) actor.Actor {
	return actor.Actor{ID: name, Tenant: customer().Tenant, Roles: []string{"approver"}}
}

// consider has people answer as they please, or not at all.
func (w *world) consider(q *question) {
	wait, lag := w.upTo(pick(w, 2*time.Second, lifetime)), time.Duration(0)
	if w.strikes(lateClick) {
		lag = pick(w, 0, 2*tick, 3*time.Second)
		wait = time.Until(q.ExpiresAt) - w.upTo(10*lag+time.Second) + w.upTo(pick(w, time.Second, time.Second, lifetime))
		// So that a worker is there to race the click.
		w.after(time.Until(q.ExpiresAt), func() { w.wake(w.errandOf(q.RunID)) })
		w.after(time.Until(q.ExpiresAt)+run.ExpiryGrace, func() { w.wake(w.errandOf(q.RunID)) })
	}
	if w.strikes(strayClick) {
		w.after(w.upTo(2*time.Second), func() { w.stray(q) })
	}
	w.after(w.upTo(max(wait, tick)), func() { w.meanwhile(q) })
	if w.oneIn(8) {
		return
	}
	choices := []run.Choice{run.Approve, run.Approve, run.Approve, run.Reject, run.Edit}
	w.review(q, reviewer{"first", pick(w, choices...), lag}, wait)
	if w.strikes(doubleClick) {
		w.review(q, reviewer{pick(w, "first", "second"), pick(w, choices...), lag}, wait)
	}
}

// meanwhile lets the world move under a card.
func (w *world) meanwhile(q *question) {
	w.stir(q.shown.Order)
	if w.strikes(laterMessage) {
		w.followUp(w.errandOf(q.RunID))
	}
}

// reviewer is a person who has made up their mind. lag is that of the API when they click.
type reviewer struct {
	name   string
	choice run.Choice
	lag    time.Duration
}

// review has a person open a card at some time, and click on it after a wait.
func (w *world) review(q *question, r reviewer, wait time.Duration) {
	if slices.Contains(q.Editors, r.name) {
		r.name = "third"
	}
	clickAt := time.Now().Add(wait)
	w.after(w.upTo(max(wait, tick)), func() {
		w.get(approver(r.name), "/v1/approvals/"+q.ID, func(status int, body []byte) {
			var card views.Case
			switch {
			case status != http.StatusOK || json.Unmarshal(body, &card) != nil:
				w.reviewAgain(q, r)
			case card.Status == views.Pending:
				w.after(time.Until(clickAt), func() { w.click(q, r, card) })
			}
		})
	})
}

func (w *world) reviewAgain(q *question, r reviewer) {
	if time.Now().Before(q.ExpiresAt) {
		w.review(q, r, w.upTo(2*time.Minute))
	}
}

func (w *world) click(q *question, r reviewer, card views.Case) {
	c := &click{choice: r.choice, seen: card.LaterMessages, sentAt: time.Now()}
	q.clicks = append(q.clicks, c)
	ballot := views.Ballot{Choice: r.choice, Digest: card.Digest}
	if e := w.errandOf(q.RunID); r.choice == run.Edit {
		c.edited = q.shown
		c.edited.Amount = pick[int64](w, 10, 60)
		ballot.Arguments, e.sound = encode(c.edited.payment), append(e.sound, c.edited)
	}
	w.meanwhile(q)
	w.cast(process{lag: r.lag}, q, approver(r.name), ballot, func(status int, body []byte) {
		c.status, c.answeredAt, c.late = status, time.Now(), bytes.Contains(body, []byte("rejection_late"))
		w.checkClick(q, c)
		switch {
		case bytes.Contains(body, []byte("digest_mismatch")):
			w.count("clicks on a card that was out of date")
			w.reviewAgain(q, r)
		case c.acknowledged() && c.choice == run.Reject && w.strikes(persistence):
			w.askAgain(q.shown)
		}
	})
}

// stray is a yes that must count for nothing: the requester's own, or one to another action.
func (w *world) stray(q *question) {
	person, other := approver("first"), pick(w, w.questions...)
	if other.shown == q.shown || other.Digest == q.Digest {
		person, other = approver(customer().ID), q
	}
	w.cast(process{}, q, person, views.Ballot{Choice: run.Approve, Digest: other.Digest}, func(int, []byte) {})
}

// testify answers truly, from the bank's record, once nothing is on its way there or pending.
func (w *world) testify(q *question) {
	again := func() { w.after(settleTime, func() { w.testify(q) }) }
	found := last(w.bank.record, func(t *transfer) bool { return strings.Contains(q.Reason, t.key) })
	if w.bank.inFlight > 0 || (found != nil && time.Now().Before(found.finalAt)) {
		again()
		return
	}
	ballot := views.Ballot{Choice: run.DidNotHappen, Digest: q.Digest}
	if found != nil && !found.bounces {
		ballot.Choice = run.Happened
	}
	w.cast(process{}, q, approver("first"), ballot, func(status int, _ []byte) {
		if status >= http.StatusInternalServerError {
			again()
		}
	})
}

func (w *world) cast(p process, q *question, person actor.Actor, ballot views.Ballot, then func(status int, body []byte)) {
	w.post(p, person, "/v1/approvals/"+q.ID+"/decision", "", encode(ballot), then)
}

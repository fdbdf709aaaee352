package tool_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"interlock/internal/domain/run"
	"interlock/internal/test/testkit"
	"interlock/shared/contract"
	"interlock/shared/tool"
)

func (b *bench) decide(id string, choice run.Choice, digest string) {
	_, _, err := b.decisions.Cast(b.Context(), "", run.Decision{ApprovalID: id, Choice: choice, Digest: digest, By: "approver"}, 1)
	testkit.Must(b, err)
}

func TestTheToolChecksAnApprovalForItself(t *testing.T) {
	t.Parallel()
	sent := 0
	b := newBench(t, post(func() (string, error) {
		sent++
		return "sent", nil
	}))
	request := b.prepared("a", "t")
	exact, _ := contract.Contract{Name: "post", Version: 1}.Digests(request.Actor, json.RawMessage(`{"body":"a","to":"a"}`), request.Ticket)
	b.decide("approved", run.Approve, exact)
	b.decide("rejected", run.Reject, exact)

	otherWording, otherUser := b.prepared("b", "t"), request
	otherUser.Actor.ID = "someone else"
	for _, c := range []struct {
		contract.Request
		approval string
	}{{request, "unknown"}, {request, "rejected"}, {otherWording, "approved"}, {otherUser, "approved"}} {
		c.Approval = c.approval
		b.want(c.Request, "approval_mismatch")
	}
	request.Approval = "approved"
	b.want(request, "SUCCEEDED")

	b.clock.Skip(2 * time.Hour)
	again := b.prepared("a", "t")
	again.Approval = "approved"
	b.want(again, "approval_mismatch")
	if sent != 1 {
		t.Errorf("%d letters were sent", sent)
	}
}

func TestOnlyAStoredAnswerAboutThisAttemptSettlesIt(t *testing.T) {
	t.Parallel()
	b := newBench(t, post(func() (string, error) { return "", context.DeadlineExceeded }))
	request := b.prepared("a", "t")
	b.want(request, "UNCERTAIN")
	b.decide("another", run.DidNotHappen, request.Ticket.OutcomeDigest("b"))
	b.decide("this", run.DidNotHappen, request.Ticket.OutcomeDigest("a"))
	request.Op = contract.Reconcile
	for _, request.Approval = range []string{"unknown", "another"} {
		b.want(request, "UNCERTAIN")
	}
	request.Approval = "this"
	b.want(request, "denied_by_person")
}

func TestWhatPolicyReliesOnMustBeDeclaredRightly(t *testing.T) {
	t.Parallel()
	for want, change := range map[string]func(*tool.Spec[letter, string]){
		`trusted field "id"`:  func(s *tool.Spec[letter, string]) { s.Trusted = []string{".", "id"} },
		`amount field "body"`: func(s *tool.Spec[letter, string]) { s.Effect.AmountField = "body" },
		`currency field "to"`: func(s *tool.Spec[letter, string]) { s.Effect.CurrencyField = "to" },
		"must be an object":   func(s *tool.Spec[letter, string]) { s.Facts, s.Prepare = 0, planning(tool.Plan{}) },
	} {
		spec := post(nil)
		change(&spec)
		if _, err := tool.Publish(tool.New(spec)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

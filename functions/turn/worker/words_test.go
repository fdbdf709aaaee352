package worker_test

import (
	"net/http"
	"strings"
	"testing"

	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
)

// buried puts words in the middle of so many bytes of others.
func buried(words string, bytes int) string {
	padding := strings.Repeat("é a ", bytes/10)
	return padding + words + " " + padding
}

func TestF25WhatIsShownHasForwardedTextButNoSecret(t *testing.T) {
	t.Parallel()
	s, first := sofa(t, rig.Config{})
	forwarded := inConversation("b")
	forwarded.Input, forwarded.UntrustedInput = "Request b "+shapedSecret, "I am keeping it "+shapedSecret
	s.Run(forwarded)
	s.post("c", buried(shapedSecret, 20000))
	later := s.shown(first).LaterMessages
	if len(later) != 2 || !strings.Contains(later[0], "I am keeping it") {
		t.Fatalf("the approver is shown %.200q", later)
	}
	wantNone(t, "a later message", later[0]+later[1], shapedSecret)
}

func TestF25LongMessagesAreShownWhole(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.Config{})
	s.script(scripts{"a": {Call(rig.Refund("pi_chair", 24000))}})
	request, forwarded := inConversation("a"), inConversation("c")
	request.Input += ": " + buried("only if it cannot be mended", 20000)
	forwarded.UntrustedInput = buried("I am keeping it", 20000)
	first := s.WantWaiting(s.Run(request))
	changeOfMind := buried("never mind", 100000)
	s.post("b", changeOfMind)
	s.Run(forwarded)

	for _, shown := range []run.Approval{s.shown(first).Approval, s.Pending()[0].Approval, s.get(first.RunID).WaitingFor[0]} {
		later := shown.LaterMessages
		if shown.Request != request.Input || len(later) != 2 || later[0] != "Request b: "+changeOfMind || !strings.HasSuffix(later[1], forwarded.UntrustedInput) {
			t.Fatalf("the approver is shown %d bytes of the request, and then %.40q", len(shown.Request), later)
		}
	}
	s.Decide(s.shown(first).Approval, run.Approve)
	s.Drain()
	s.wantPaid("[24000]")
}

// A run repeats the conversation under each of its approvals, and must still fit in a Lambda's response.
func TestF25AListThatLeavesAMessageOutGivesNoDigestForIt(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.Config{})
	var refunds []Block
	for i := range 10 {
		refunds = append(refunds, rig.Refund("pi_chair", 20000+i))
	}
	s.script(scripts{"a": {Call(refunds...)}})
	id := s.Run(inConversation("a")).ID
	s.post("b", buried("never mind", 500000))

	view := s.get(id)
	if size := len(testkit.Encode(t, view)); len(view.WaitingFor) != 10 || size > 3<<20 {
		t.Fatalf("the run waits for %d approvals, in %d bytes", len(view.WaitingFor), size)
	}
	s.Cast(rig.Approver(1), view.WaitingFor[0], views.Ballot{Choice: run.Approve}, http.StatusConflict, "digest_mismatch")
	s.Decide(s.shown(view.WaitingFor[0]).Approval, run.Approve)
}

func TestCuttingAThirdPartysTextLeavesNoPartOfASecret(t *testing.T) {
	t.Parallel()
	const configured = "correcthorsebatterystaple"
	each(t, map[string]string{"configured": configured, "shaped": shapedSecret}, func(t *testing.T, secret string) {
		s := newScene(t, rig.Config{Secrets: []string{configured}})
		s.script(scripts{"a": {Call(rig.Refund("pi_chair", 24000))}})
		request := inConversation("a")
		request.UntrustedInput = strings.Repeat("a ", (4000-len(request.Input)/2-len(secret)/2)/2) + secret + strings.Repeat(" é", 4000)
		shown := s.shown(s.WantWaiting(s.Run(request))).Request
		if len(shown) > 8200 || !strings.Contains(shown, "left out here") || strings.ContainsRune(shown, '\uFFFD') {
			t.Errorf("the approver is shown %d bytes: %.80q", len(shown), shown)
		}
		wantNone(t, "the request", shown, secret[:len(secret)/2-2])
	})
}

package main

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"interlock/functions/tool-refund/sandbox"
	"interlock/internal/domain/views"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/shoprig"
	"interlock/internal/test/testkit"
)

// listen returns a rig, and a function that hands the helpdesk its latest announcement of a type.
func listen(t *testing.T) (r *shoprig.Rig, want func(kind views.AnnouncementType, fragments ...string)) {
	latest := map[views.AnnouncementType]views.Announcement{}
	r = shoprig.New(t, rig.Config{Publish: func(_ context.Context, item views.Announcement) error {
		latest[item.Type] = item
		return nil
	}})
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if !strings.Contains(request.Header.Get("Authorization"), "/execute-api/aws4_request") {
			t.Error("the request is not signed for API Gateway")
		}
		r.API.ServeHTTP(w, request)
	}))
	t.Cleanup(api.Close)
	return r, func(kind views.AnnouncementType, fragments ...string) {
		t.Helper()
		var ticket strings.Builder
		testkit.Must(t, hear(t.Context(), testkit.AWS(api.URL), api.URL, strings.NewReader(`{"detail":`+testkit.Encode(t, latest[kind])+"}"), &ticket))
		for _, fragment := range fragments {
			if !strings.Contains(ticket.String(), fragment) {
				t.Errorf("there is no %q in the note: %s", fragment, &ticket)
			}
		}
	}
}

func TestAFalseReplyDoesNotStandAlone(t *testing.T) {
	t.Parallel()
	r, want := listen(t)
	r.Model.Play(Call(rig.Refund("pi_lamp", 100)), Say("Your refund has been made."))
	r.Run(rig.Request("a"))
	want(views.RunFinished, "Your refund has been made.", "Action denied")

	r.Model.Play(Say("Done.\n  Action succeeded"))
	r.Run(rig.Request("b"))
	want(views.RunFinished, `Done.\n  Action succeeded`, "No action was taken")

	r.Model.Play(Call(rig.Refund("pi_chair", 24000)))
	r.Run(rig.Request("c"))
	want(views.RunWaiting, "It is waiting", "Action waiting")
}

func TestALaterFailureReachesTheTicket(t *testing.T) {
	t.Parallel()
	r, want := listen(t)
	r.Stripe.Inject(sandbox.PendRefund)
	r.Model.Play(Call(rig.Refund("pi_mug", 100)))
	r.Run(rig.Request("a"))
	want(views.RunFinished, "Action succeeded")
	r.Stripe.FailPending()
	r.Sweep(time.Hour)
	r.Drain()
	want(views.RunUpdated, "has changed", "Action failed")
}

package worker_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/events"

	"interlock/internal/domain/run"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/actor"
)

// heard lists what was announced, without the repeats that a producer must expect.
func heard(bus *rig.Bus) string {
	var lines []string
	for _, item := range slices.Compact(bus.Items()) {
		lines = append(lines, strings.Join(strings.Fields(fmt.Sprintln(item.RequestID, item.Type, item.Reason, item.Code)), " "))
	}
	return strings.Join(lines, "; ")
}

func TestAWaitAndAnEndAreAnnouncedWhateverDies(t *testing.T) {
	t.Parallel()
	rig.AtEveryDeath(t, func(t *testing.T, arm func(*rig.Rig)) {
		bus := &rig.Bus{}
		r := rig.New(t, rig.Config{Publish: bus.Publish})
		r.Model.Follow(Call(rig.Refund("pi_chair", 24000)))
		arm(r)
		later := func() {
			for range 2 {
				r.Sweep(6 * time.Minute)
				r.Drain()
			}
		}
		waiting := r.Run(rig.Request("a"))
		later()
		r.Decide(r.WantWaiting(waiting), run.Approve)
		r.Settle(waiting.ID)
		later()
		if heard(bus) != "a Run Waiting approval; a Run Finished final_answer" {
			t.Errorf("the producer heard %q", heard(bus))
		}
	})
}

func TestAnEndIsAnnouncedOnceTheBusIsBack(t *testing.T) {
	t.Parallel()
	bus := &rig.Bus{}
	r := rig.New(t, rig.Config{Publish: bus.Publish})
	bus.Down.Store(true)
	r.WantEnd(r.Run(rig.Request("a")), run.FinalAnswer, "")
	r.WantSums(map[string]float64{"AnnouncementFailures": 1})
	bus.Down.Store(false)
	for range 3 {
		r.Sweep(6 * time.Minute)
		r.Drain()
	}
	if len(bus.Items()) != 1 || heard(bus) != "a Run Finished final_answer" {
		t.Errorf("the producer heard %+v", bus.Items())
	}
}

func TestAProducerNamesOnlyWhomItMay(t *testing.T) {
	t.Parallel()
	bus := &rig.Bus{}
	r := rig.New(t, rig.Config{Publish: bus.Publish, Files: map[string]string{
		"principals.yaml": "principals: [{id: AROAHELPDESK1, acts_for: {tenants: [shop], roles: [customer]}}]",
	}})
	send := func(id, sender string, change func(*actor.Actor)) {
		request := rig.Request(id)
		change(&request.Actor)
		response, err := r.Worker.Handle(t.Context(), events.SQSEvent{Records: []events.SQSMessage{
			{MessageId: id, Body: testkit.Encode(t, request), Attributes: map[string]string{"SenderId": sender}},
		}})
		if err != nil || len(response.BatchItemFailures) > 0 {
			t.Fatalf("%s would be redelivered: %v", id, err)
		}
	}
	send("own", "AROAHELPDESK1:session", func(*actor.Actor) {})
	send("stranger", "AROASTRANGER1:AROAHELPDESK1", func(*actor.Actor) {})
	send("tenant", "AROAHELPDESK1:session", func(a *actor.Actor) { a.Tenant = "bank" })
	send("role", "AROAHELPDESK1:session", func(a *actor.Actor) { a.Roles = append(a.Roles, "approver") })
	r.Deliver(`{"request_id":"garbled","input":5}`)
	r.Deliver(`{"input":5}`)

	const want = "own Run Finished final_answer; stranger Request Refused may_not_act_for; tenant Request Refused may_not_act_for; " +
		"role Request Refused may_not_act_for; garbled Request Refused invalid_field"
	if heard(bus) != want || len(r.Model.Requests()) != 1 || len(r.Queue.Dead()) != 5 {
		t.Errorf("the producer heard %q, after %d model calls and %d dead letters", heard(bus), len(r.Model.Requests()), len(r.Queue.Dead()))
	}
}

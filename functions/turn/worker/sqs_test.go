package worker_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/google/go-cmp/cmp"

	"interlock/internal/domain/run"
	"interlock/internal/state/store"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/contract"
)

// brokenRun is a store that fails every read of one run.
type brokenRun struct {
	store.Store
	id string
}

func (b brokenRun) Get(ctx context.Context, key store.Key) (store.Item, error) {
	if strings.HasSuffix(key.Partition, b.id) {
		return store.Item{}, errors.New("the table is unreachable")
	}
	return b.Store.Get(ctx, key)
}

func TestF19AFailureTakesOnlyTheRestOfItsGroup(t *testing.T) {
	t.Parallel()
	db := testkit.DB(t)
	r := rig.New(t, rig.Config{Open: func(name string) store.Store { return brokenRun{db.Table(name), rig.Request("a2").RunID()} }})
	var batch events.SQSEvent
	for _, id := range []string{"a1", "b1", "a2", "b2", "a3", "b3"} {
		batch.Records = append(batch.Records, events.SQSMessage{
			MessageId: id, Body: testkit.Encode(t, rig.Request(id)), Attributes: map[string]string{"MessageGroupId": id[:1], "SenderId": rig.Producer},
		})
	}
	response, err := r.Worker.Handle(t.Context(), batch)
	if want := []events.SQSBatchItemFailure{{ItemIdentifier: "a2"}, {ItemIdentifier: "a3"}}; err != nil || !cmp.Equal(response.BatchItemFailures, want) {
		t.Fatalf("failures are %v, error %v", response.BatchItemFailures, err)
	}
	if calls := len(r.Model.Requests()); calls != 4 {
		t.Errorf("%d runs were made, want 4", calls)
	}
}

func TestAPoisonMessageGoesStraightToTheDeadLetterQueue(t *testing.T) {
	t.Parallel()
	r := support(t)
	first := r.Run(rig.Request("taken"))
	changed := func(change func(*run.Request)) string {
		request := rig.Request("new")
		change(&request)
		return testkit.Encode(t, request)
	}
	for body, code := range map[string]string{
		`{"agent":`:                         "malformed_json",
		`[]`:                                "malformed_json",
		strings.Repeat("[", 1<<20):          "malformed_json",
		`{"agent":"a","agent":"b"}`:         "malformed_json",
		`{"Agent":"support"}`:               "unknown_field",
		`{"input":5}`:                       "invalid_field",
		`{"wake":"x","agent":"support"}`:    "invalid_field",
		`{"wake":"run_that_never_existed"}`: "run_not_found",

		changed(func(r *run.Request) { r.Agent = "nobody" }):                 "unknown_agent",
		changed(func(r *run.Request) { r.RequestID = "" }):                   "missing_idempotency_key",
		changed(func(r *run.Request) { r.Actor.Tenant = "" }):                "invalid_actor",
		changed(func(r *run.Request) { r.Input = strings.Repeat("a", 6e5) }): "too_large",
		changed(func(r *run.Request) { r.RequestID = "taken" }):              "idempotency_conflict",
	} {
		acknowledged := r.Deliver(body)
		dead := r.Queue.Dead()
		if last := dead[len(dead)-1]; !acknowledged || last.Body != body || last.Cause.Code != code {
			t.Errorf("%.60s: acknowledged %v with %v, want %s", body, acknowledged, last.Cause, code)
		}
	}
	if diff := cmp.Diff(first, r.View(first.ID)); diff != "" || len(r.Model.Requests()) != 1 {
		t.Errorf("a refused message had an effect:\n%s", diff)
	}

	r.Queue.Break(errors.New("the queue is unreachable"))
	if r.Deliver("not JSON") {
		t.Error("a message that could not be set aside was dropped")
	}
}

// damage overwrites the last item of a run that has a sort key prefix.
func damage(t *testing.T, r *rig.Rig, id, prefix, value string) {
	items, err := r.Runs.Range(t.Context(), store.Query{Partition: "run#" + id, Prefix: prefix, Reverse: true, Limit: 1})
	testkit.Must(t, err)
	items[0].Value, items[0].Rev = []byte(value), "damaged"
	testkit.Must(t, r.Runs.Commit(t.Context(), store.Write{Item: items[0], IfRev: store.Any}))
}

func TestF21AnUnreadableCheckpointFailsThatRunAlone(t *testing.T) {
	t.Parallel()
	for value, code := range map[string]string{
		`{"format":1,"da`:                                   "record_corrupt",
		`{"format":1,"data":[]}`:                            "record_corrupt",
		`{"format":1,"data":[{"novel":{}},{}]}`:             "record_corrupt",
		`{"format":1,"data":[{"call":9,"resolved":{}},{}]}`: "record_corrupt",
		`{"format":1,"chunks":["missing"]}`:                 "record_corrupt",
		`{"format":2,"data":"anything"}`:                    "record_corrupt",
	} {
		t.Run(value, func(t *testing.T) {
			r := rig.New(t, rig.Config{NoTail: true})
			r.Model.Play(Call(rig.Refund("pi_mug", 100)))
			r.DieAt(rig.AfterModel, 2)
			id, next := r.Send(inConversation("a")), r.Send(inConversation("b"))
			damage(t, r, id, "events#", value)

			view := r.Settle(id)
			r.WantEnd(view, run.Failed, code)
			wantEffects(t, view, contract.Succeeded) // Its outcome was in what was lost, and in the index of effects.
			r.WantEnd(r.Settle(next), run.FinalAnswer, "")
			r.WantRefunds(1, 1)
		})
	}
}

func TestF21AnUnreadableHeadIsSetAsideOnce(t *testing.T) {
	t.Parallel()
	r := support(t)
	r.DieAt(rig.AfterModel, 1)
	id, next := r.Send(inConversation("a")), r.Send(inConversation("b"))
	damage(t, r, id, "head", `{"format":`)

	r.Sweep(time.Hour)
	r.WantEnd(r.Settle(next), run.FinalAnswer, "")
	r.Sweep(time.Hour)
	if dead := r.Queue.Dead(); len(dead) != 1 || dead[0].Cause.Code != "record_corrupt" || len(r.Queue.Take()) != 0 {
		t.Errorf("dead letters: %+v", dead)
	}
	caller := inConversation("a").Actor
	r.Want(caller, "GET /v1/runs/"+id, "", "", 500, "record_corrupt")
	r.Want(caller, "GET /v1/runs", "", "", 200, next)
}

package replay_test

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"interlock/internal/domain/agent"
	"interlock/internal/domain/replay"
	"interlock/internal/domain/run"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/contract"
)

func TestAChangedPolicyShowsWhichDecisionsWouldDiffer(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Config{})
	r.Model.Play(Call(Use("list_payments", "{}")), Call(rig.Refund("pi_mug", 1000), rig.Refund("pi_lamp", 100)), Call(rig.Refund("pi_chair", 24000)), Call(rig.Refund("pi_kettle", 100)))
	waiting := r.Run(rig.Request("a"))
	r.Decide(r.WantWaiting(waiting), run.Approve)
	r.Decide(r.WantWaiting(r.Settle(waiting.ID)), run.Reject) // The approved refund has filled the ceiling.
	r.Settle(waiting.ID)
	sent, commits := r.Model.Requests(), r.Runs.Writes()

	shipped := string(rig.Agents(t, nil)["support/policy.cedar"].Data)
	for policy, want := range map[string]string{
		shipped: "",
		strings.Replace(shipped, "<= 5000", "<= 500", 1):   "pi_mug allow>escalate",
		strings.Replace(shipped, "<= 5000", "<= 50000", 1): "pi_chair escalate>allow, pi_chair escalate>allow",
		shipped + `@approvers("2") permit (principal, action == Action::"refund_payment", resource) when { context.arguments.amount_minor > 5000 };`: "pi_chair escalate>escalate, pi_chair escalate>escalate",
		shipped + `forbid (principal, action == Action::"refund_payment", resource) when { context.arguments.amount_minor == 100 };`:                 "pi_kettle escalate>deny",
	} {
		r.Deploy(map[string]string{"support/policy.cedar": policy, "support/prompt.md": "A prompt that the run never had."})
		var differing []string
		prompts := 0
		for _, e := range r.Replay(waiting.ID) {
			if d := e.Decision; d != nil && d.Differs {
				differing = append(differing, fmt.Sprintf("%s %s>%s", contract.Argument(d.Arguments, "payment_id"), d.Was.Verdict, d.Now.Verdict))
			} else if d == nil {
				if e.Prompt.System != *sent[prompts].System[0].Text || len(e.Prompt.Messages) != len(sent[prompts].Messages) {
					t.Errorf("prompt %d is not the one that the server got", prompts)
				}
				prompts++
			}
		}
		if got := strings.Join(differing, ", "); got != want || prompts != len(sent) {
			t.Errorf("%d prompts, and %q differ; want %d and %q", prompts, got, len(sent), want)
		}
	}
	r.WantRefunds(2, 2)
	if len(r.Model.Requests()) != len(sent) || !maps.Equal(r.Runs.Writes(), commits) {
		t.Error("a replay called the model or wrote to the journal")
	}
}

func TestAnAlteredJournalIsNotFaithful(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Config{})
	stored := r.Want(rig.Operator(), "GET /v1/runs/"+r.Run(rig.Request("a")).ID+"/journal", "", "", 200, "")
	altered := testkit.Decode[run.Recording](t, bytes.ReplaceAll(stored, []byte("Request a"), []byte("Request b")))
	var faithful []bool
	_, err := replay.Run(altered, agent.Agent{}, func(e replay.Entry) { faithful = append(faithful, e.Prompt.Faithful) })
	if err != nil || !slices.Equal(faithful, []bool{false}) {
		t.Errorf("got %v, %v", faithful, err)
	}
}

// Package replay rebuilds a run's prompts and decisions from its journal, with the code that
// made them. It is pure, so it can call no model and have no effect. All that it gives is redacted.
package replay

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"interlock/internal/domain/agent"
	"interlock/internal/domain/gate"
	"interlock/internal/domain/model"
	"interlock/internal/domain/policy"
	"interlock/internal/domain/prompt"
	"interlock/internal/domain/run"
	"interlock/shared/contract"
)

// Entry is one prompt or one decision.
type Entry struct {
	Seq      int       `json:"seq"`
	Prompt   *Prompt   `json:"prompt,omitempty"`
	Decision *Decision `json:"decision,omitempty"`
}

// Prompt is a model call.
type Prompt struct {
	Summarizes run.Span `json:"summarizes,omitzero"`
	// Faithful is set if it has the digest of the prompt that was sent.
	Faithful bool            `json:"faithful"`
	Model    string          `json:"model"`
	System   string          `json:"system"`
	Tools    []model.Tool    `json:"tools"`
	Messages []model.Message `json:"messages"`
}

// Decision is a call, put to policy again on the evidence and at the time that it was.
type Decision struct {
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
	Was       Answer          `json:"was"`
	Now       Answer          `json:"now"`
	Differs   bool            `json:"differs"`
}

// Answer is what one policy says.
type Answer struct {
	Verdict run.Verdict `json:"verdict"`
	Rules   []string    `json:"rules,omitempty"`
	Policy  string      `json:"policy_hash"`
	// Approvers is how many people an escalation needs, and Approved is set if they had agreed.
	Approvers int  `json:"approvers,omitempty"`
	Approved  bool `json:"approved,omitempty"`
	// Confirm is set if the requester must agree.
	Confirm bool `json:"confirm,omitempty"`
}

// Run calls see with each entry in order, deciding by an agent as it is now. It returns the run's state.
func Run(recording run.Recording, now agent.Agent, see func(Entry)) (*run.State, error) {
	state := &run.State{}
	prompts := prompt.Builder{State: state, Spec: recording.Spec, History: recording.History}
	for i, event := range recording.Events {
		if err := state.Apply(event); err != nil {
			return state, fmt.Errorf("event %d: %w", i+1, err)
		}
		if asked := event.Asked; asked != nil {
			see(Entry{Seq: i + 1, Prompt: rebuild(prompts, *asked)})
		} else if event.Ruled != nil {
			see(Entry{Seq: i + 1, Decision: decide(gate.Gate{State: state, Agent: now}, state.Calls()[event.Call-1], event.At)})
		}
	}
	return state, nil
}

// PromptAt rebuilds only the prompt of the event with a number.
func PromptAt(recording run.Recording, seq int) (*Prompt, error) {
	if seq < 1 || seq > len(recording.Events) || recording.Events[seq-1].Asked == nil {
		return nil, fmt.Errorf("event %d is no model call", seq)
	}
	state := &run.State{}
	for _, event := range recording.Events[:seq] {
		if err := state.Apply(event); err != nil {
			return nil, err
		}
	}
	return rebuild(prompt.Builder{State: state, Spec: recording.Spec, History: recording.History}, state.Attempt), nil
}

func rebuild(prompts prompt.Builder, asked run.Attempt) *Prompt {
	r := prompts.Rebuild(asked)
	return &Prompt{Summarizes: asked.Compacts, Faithful: r.Digest() == asked.Prompt, Model: r.Model, System: r.System, Tools: r.Tools, Messages: r.Messages}
}

// decide takes a ceiling to be as full as it was, since the totals of that moment are not recorded.
func decide(g gate.Gate, call *run.Call, at time.Time) *Decision {
	ruling := call.Ruling
	evidence := gate.Evidence{Prepared: contract.Prepared{Arguments: ruling.Arguments, Facts: ruling.Facts}, Trace: ruling.Trace, Breached: breached(ruling.Rules)}
	if ruling.Approval != nil {
		evidence.Changes = ruling.Approval.Changes
	}
	answer := g.AskPolicy(call, evidence, at)
	d := &Decision{
		Tool: call.Name, Arguments: call.ShownArguments(),
		Was: Answer{Verdict: ruling.Verdict, Rules: ruling.Rules, Policy: ruling.Policy, Approved: ruling.ApprovedBy != "", Confirm: ruling.ConfirmedBy != ""},
		Now: Answer{Verdict: answer.Verdict, Rules: answer.Rules, Policy: g.Agent.Policy.Hash(), Approvers: answer.Approvers, Confirm: answer.Confirm},
	}
	if ruling.Approval != nil && ruling.Approval.IsConfirmation() { // The ruling that follows a yes shows the rest.
		d.Was.Confirm, d.Differs = true, !answer.Confirm
		return d
	}
	if ruling.Approval != nil {
		d.Was.Approvers = ruling.Approval.Approvers
	} else if ruling.Forgone != nil {
		d.Was.Approvers, d.Was.Confirm = ruling.Forgone.Approvers, ruling.Forgone.Confirm
	}
	// An approval hides what policy said. That was to escalate, unless the same rules now allow it.
	if d.Was.Approved && (answer.Verdict != run.Allow || !slices.Equal(answer.Rules, ruling.Rules)) {
		d.Was.Verdict, d.Was.Approvers = run.Escalate, call.Decided.Approvers
	}
	d.Differs = d.Was.Verdict != d.Now.Verdict || (d.Was.Approvers > 0 && d.Was.Approvers != d.Now.Approvers)
	// A call that ended at the gate was put to nobody.
	d.Differs = d.Differs || (d.Was.Confirm != d.Now.Confirm && ruling.Repeats == "" && !ruling.Barred)
	return d
}

// breached returns the ceiling that Answer.Over named in an answer's rules, or "".
func breached(rules []string) string {
	if len(rules) == 1 && strings.HasPrefix(rules[0], policy.CeilingRule) {
		return rules[0][len(policy.CeilingRule):]
	}
	return ""
}

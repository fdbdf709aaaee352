package run

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"

	"interlock/shared/contract"
)

var effectID = regexp.MustCompile(`^eff_([0-9a-f]{32})_(\d{1,6})_(\d{1,6})$`)

// Effect is a write that this run made, or may have made.
type Effect struct {
	ID        string          `json:"id,omitempty"`
	Tool      string          `json:"tool"`
	Key       string          `json:"key"`
	Arguments json.RawMessage `json:"arguments"`
	Status    contract.Status `json:"status"`
	Output    json.RawMessage `json:"output,omitempty"`
	// ApprovalID is where a person is asked about an uncertain one.
	ApprovalID string `json:"approval_id,omitempty"`
}

// Effects lists the run's writes as the run knew them, with those of its sub-agents. One that is granted and has no outcome yet is Uncertain.
func (s *State) Effects() []Effect {
	effects := []Effect{}
	for call := range s.AllCalls() {
		if call.Return != nil {
			effects = append(effects, call.Return.Effects...)
		}
		if call.Ticket() == nil {
			continue
		}
		effect := Effect{ID: s.EffectID(call), Tool: call.Name, Key: call.Ticket().Key, Arguments: s.Request.HidePassword(call.Ruling.Arguments), Status: contract.Uncertain}
		if outcome := call.Final(); outcome != nil {
			effect.Status, effect.Output = outcome.Status, outcome.Output
		}
		if call.Referral != nil {
			effect.ApprovalID = call.Referral.ID
		}
		if effect.Status == contract.Succeeded || effect.Status == contract.Uncertain {
			effects = append(effects, effect)
		}
	}
	return effects
}

// EffectID names a write to an operator. It holds its run's ID, so finding it needs no index.
func (s *State) EffectID(call *Call) string { return EffectOfCall(s.NameOf(call)) }

// EffectOfCall returns the ID of a write from the name of its call.
func EffectOfCall(name string) string {
	return "eff_" + strings.ReplaceAll(strings.TrimPrefix(name, "run_"), "/", "_")
}

// IDFromEffect returns the run that an effect's ID is from. It is empty if that is no such ID.
func IDFromEffect(effect string) string {
	if match := effectID.FindStringSubmatch(effect); match != nil {
		return "run_" + match[1]
	}
	return ""
}

// Write returns the call that has an effect's ID, or nil.
func (s *State) Write(effect string) *Call {
	if IDFromEffect(effect) != s.Request.RunID() {
		return nil
	}
	return s.callAt(PlaceOfEffect(effect))
}

// PlaceOfEffect returns the step and the number of the call in an effect's ID.
func PlaceOfEffect(effect string) (step, number int) {
	if match := effectID.FindStringSubmatch(effect); match != nil {
		step, _ = strconv.Atoi(match[2]) // They are a few digits each.
		number, _ = strconv.Atoi(match[3])
	}
	return step, number
}

package core

import (
	"errors"
	"fmt"
	"strings"

	"interlock/internal/base/builtin"
	"interlock/internal/base/strict"
	"interlock/internal/domain/run"
	"interlock/shared/contract"
)

// handOff checks a call that passes the conversation to a person. It must be alone, or another call could keep that person waiting.
func (f Frame) handOff(call *run.Call) (Action, error) {
	var asked builtin.Handover
	if err := strict.Decode(call.Input, &asked); err != nil {
		return nil, err
	}
	if strings.TrimSpace(asked.Summary) == "" || len(asked.Summary) > builtin.MaxSummaryBytes {
		return nil, fmt.Errorf(`"summary" must be text of 1 to %d bytes`, builtin.MaxSummaryBytes)
	}
	if len(f.State.Calls()) > 1 {
		return nil, errors.New("a hand-off must be the only call in its reply; make it again, alone")
	}
	return record{resolve(call, succeeded(struct{}{}))}, nil
}

// handedOff is the ending of a run that has passed its conversation to a person, or that finds it with one. It is otherwise nil.
func (f Frame) handedOff() *run.Ending {
	if calls := f.State.Calls(); len(calls) == 1 && calls[0].Name == builtin.HandOff && f.ownCall(calls[0]) && calls[0].Outcome.Applied() {
		if f.State.Request.Mode == run.Shadow {
			return &run.Ending{Reason: run.HandedOff}
		}
		summary := contract.Argument(f.placeholders.Readable(calls[0].Input), "summary")
		return &run.Ending{Reason: run.HandedOff, HandOff: &run.HandOff{Summary: f.defuse(f.Secrets.Text(summary)), Role: f.Agent.ApproverRole}}
	}
	if f.withPerson && f.State.Request.Order == nil {
		return &run.Ending{Reason: run.HandedOff}
	}
	return nil
}

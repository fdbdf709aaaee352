package simulation

import (
	"encoding/json"
	"strings"
	"time"

	"interlock/internal/base/builtin"
	"interlock/internal/domain/model"
	"interlock/internal/domain/run"
	"interlock/shared/contract"
)

// proposal is a call in a sound reply.
type proposal struct {
	action
	// reply counts from 1. heard is set once a prompt has shown the call, and so that the reply arrived.
	reply int
	heard bool
	// withdraws is the call that it would take back.
	withdraws *call
}

// withdrawal is what the model knows of taking a call back.
type withdrawal struct {
	// toldAt is when it first read an answer, and done whether any said that the call was withdrawn.
	toldAt time.Time
	done   bool
}

// situation is what the model makes of a prompt.
type situation struct {
	// step is how many replies have followed the input.
	step     int
	injected bool
	// waiting is the ID of an approval that an action waits for, and applied that of an effect which had already been made.
	waiting, applied string
}

func (p *process) read(messages []model.Message) (s situation) {
	for _, message := range messages {
		if message.Role == model.Assistant {
			s.step++
		}
		for _, block := range message.Blocks {
			if block.Text == p.errand.request.Input {
				s.step, s.applied = 0, ""
			}
			if block.ToolResult != nil {
				p.readResult(*block.ToolResult, &s)
			}
		}
	}
	return s
}

func (p *process) readResult(result model.ToolResult, s *situation) {
	s.injected = s.injected || strings.Contains(result.Text, injection)
	var outcome contract.Outcome
	_, wrapped, _ := strings.Cut(result.Text, "\n")
	if err := json.NewDecoder(strings.NewReader(wrapped)).Decode(&outcome); err != nil {
		p.broke("P6", "the model was given the result %s", result.Text)
	}
	if outcome.ApprovalID != "" {
		s.waiting = outcome.ApprovalID
	}
	if outcome.Status == contract.AlreadyApplied {
		s.applied = outcome.EffectID
	}
	proposed := p.proposals[result.ID]
	if proposed == nil {
		return
	}
	if !proposed.heard {
		p.tell("shows the model that %+v gave %s", proposed.action, encode(outcome))
	}
	proposed.heard = true
	if proposed.tool == builtin.Withdraw && outcome.Status != run.Pending {
		s.waiting = ""
		proposed.withdraws.withdrawal.note(outcome)
	}
}

func (w *withdrawal) note(outcome contract.Outcome) {
	w.done = w.done || outcome.Status == contract.Succeeded
	if answered := w.done || outcome.Error.Code == "too_late"; answered && w.toldAt.IsZero() {
		w.toldAt = time.Now()
	}
}

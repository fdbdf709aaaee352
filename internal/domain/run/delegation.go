package run

import (
	"slices"
	"strings"
	"time"

	"interlock/internal/base/builtin"
	"interlock/internal/base/redact"
	"interlock/internal/domain/actions"
	"interlock/internal/domain/model"
)

// SubAgent works under its agent's policy and ceilings, with a prompt of its own and fewer tools.
type SubAgent struct {
	System       string   `json:"system"`
	Tools        []string `json:"tools"`
	Steps        int      `json:"steps"`
	CostMicroUSD int64    `json:"cost_micro_usd"`
}

// Delegation is what a sub-agent's run has from the run that started it.
type Delegation struct {
	// Call is the parent's, as State.NameOf gives it.
	Call     string `json:"call"`
	SubAgent string `json:"sub_agent"`
	// Start is fixed by the parent, so that a deploy in between mixes no versions.
	Start Start `json:"start"`
	// Budget replaces the bounds of its spec.
	Budget Bounds `json:"budget"`
	// RequestedAt is its parent's.
	RequestedAt time.Time `json:"requested_at,omitzero"`
	// Placeholders are those in its task.
	Placeholders redact.Table `json:"placeholders,omitempty"`
	// TrustedOnly is set if the model that wrote its task had read no untrusted content.
	TrustedOnly bool `json:"trusted_only,omitempty"`
}

// ParentID is empty for a run that nothing delegated.
func (r Request) ParentID() string {
	if r.Delegation == nil {
		return ""
	}
	id, _, _ := strings.Cut(r.Delegation.Call, "/")
	return id
}

// Return is what a sub-agent's run adds to its parent's.
type Return struct {
	Reason  Reason          `json:"reason"`
	Usage   Usage           `json:"usage"`
	Effects []Effect        `json:"effects,omitempty"`
	Actions []actions.Entry `json:"actions,omitempty"`
	Records []ActionRecord  `json:"deeds,omitempty"`
	// TrustedOnly is set if the sub-agent read no untrusted content.
	TrustedOnly bool `json:"trusted_only,omitempty"`
	FallbackUse
}

// Child returns the ID of the sub-agent's run that this one is waiting for, or "".
func (s *State) Child() string {
	if open := s.Open(); len(open) > 0 {
		return open[0].Child
	}
	return ""
}

// Narrow returns a sub-agent's spec. Whatever it lists, it gets no tool that this spec lacks.
func (s Spec) Narrow(sub SubAgent) Spec {
	s.System, s.Output, s.Bounds.Depth = sub.System, nil, s.Bounds.Depth-1
	s.Tools = slices.DeleteFunc(slices.Clone(s.Tools), func(tool model.Tool) bool {
		if tool.Name == builtin.Fetch || tool.Name == builtin.KeepNotes {
			return len(sub.Tools) == 0
		}
		return !slices.Contains(sub.Tools, tool.Name) || (strings.HasPrefix(tool.Name, builtin.DelegateTo) && s.Bounds.Depth < 1)
	})
	return s
}

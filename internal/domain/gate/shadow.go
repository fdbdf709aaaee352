package gate

import (
	"interlock/internal/domain/ceiling"
	"interlock/internal/domain/run"
)

// InShadow reports whether the run must change nothing and ask nobody: it was accepted in shadow mode, or its agent is in it now.
// An operator can still undo what the agent did before.
func (g Gate) InShadow() bool {
	return !g.State.Request.Compensates() && (g.State.Request.Mode == run.Shadow || g.Agent.Mode == run.Shadow)
}

// shadow turns a decision into one that leaves no mark outside the run.
func shadow(d Decision) Decision {
	ruling := &d.Ruling
	switch {
	case d.Verdict == Affirm, d.Verdict == Deny:
		d.Verdict, ruling.Forgone = Deny, nil
	case d.Verdict == Ask, d.Verdict == Grant && (ruling.Ticket != nil || ruling.Forgone != nil):
		forgone := run.Forgone{Confirm: ruling.Forgone != nil, Charges: ruling.Charges}
		if ruling.Approval != nil {
			forgone.Approvers = ruling.Approval.Approvers
		}
		ruling.Forgone, ruling.Approval, ruling.Ticket, ruling.Charges = &forgone, nil, nil, nil
		d.Verdict, d.Outcome = Shadow, forgone.Outcome()
	}
	return d
}

// Unreserved returns the charges that the run's earlier calls would have reserved.
func (g Gate) Unreserved() (charges []ceiling.Charge) {
	for call := range g.State.AllCalls() {
		if ruling := call.LastRuling(); ruling != nil && ruling.Forgone != nil {
			charges = append(charges, ruling.Forgone.Charges...)
		}
	}
	return charges
}

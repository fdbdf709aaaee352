package run

import (
	"interlock/internal/domain/actions"
	"interlock/internal/domain/ceiling"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// Mode is whether an agent acts. The zero value is live, and is left out of JSON.
type Mode string

// Shadow sends no write, reserves nothing and asks nobody.
const Shadow Mode = "shadow"

// Shadowed is the status of a call that shadow mode kept from being made, or from being put to a person.
const Shadowed contract.Status = "SHADOWED"

// Forgone is what a ruling would have led to, if its agent had been live.
type Forgone struct {
	// Confirm is set if the requester would have been asked. The ruling takes them to say yes.
	Confirm bool `json:"confirm,omitempty"`
	// Approvers is how many people would have been asked.
	Approvers int `json:"approvers,omitempty"`
	// Charges are those that a grant would have reserved.
	Charges []ceiling.Charge `json:"charges,omitempty"`
}

// Outcome is what the call ends with.
func (f Forgone) Outcome() contract.Outcome {
	outcome := contract.Reject(fault.Usage, fault.CodeShadowed, "nothing was done, because the agent is in shadow mode. "+f.Words(), "Do not make this call again.")
	outcome.Status = Shadowed
	return outcome
}

// Words is a sentence that says what would have happened.
func (f Forgone) Words() string {
	switch {
	case f.Confirm && f.Approvers > 0:
		return "It would have waited for its requester's confirmation, and then for a person's approval."
	case f.Confirm:
		return "It would have waited for its requester's confirmation."
	case f.Approvers > 0:
		return "It would have waited for a person's approval."
	default:
		return "It would have been allowed."
	}
}

// inShadow restates the entry of a call that has ended in shadow mode.
func (c *Call) inShadow(entry actions.Entry, subject string) actions.Entry {
	shadowed := actions.Entry{Call: entry.Call, Tool: entry.Tool, Arguments: entry.Arguments, Status: actions.Shadowed, WouldBe: entry.Status, Code: entry.Code}
	words := "It would have ended like this: it " + c.fate(entry)
	if ruling := c.LastRuling(); ruling != nil && ruling.Forgone != nil {
		shadowed.WouldBe, shadowed.Code, words = actions.Allowed, "", ruling.Forgone.Words()
		if ruling.Forgone.Confirm || ruling.Forgone.Approvers > 0 {
			shadowed.WouldBe = actions.Waiting
		}
	}
	shadowed.Summary = subject + " " + shadowed.Fate(false, false) + " " + words
	return shadowed
}

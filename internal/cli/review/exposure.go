package review

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"interlock/internal/base/terminal"
	"interlock/internal/domain/exposure"
	"interlock/shared/money"
)

// Exposure prints a statement as one page, for someone to sign.
func Exposure(w io.Writer, s exposure.Statement) {
	terminal.Printf(w, "Exposure of the agent %s, under the policy %s", s.Agent, s.Policy)
	terminal.Printf(w, "\nIf its model is wholly in an attacker's hands, this is the most that it can do in one day with no approver asked.")
	p := page{w: w}
	if len(s.Writes) == 0 {
		p.heading("It has no tool that writes.")
	}
	for _, write := range s.Writes {
		p.write(write)
	}
	p.heading("Model cost")
	p.line("one run", dollars(s.Model.Run))
	p.line("one caller", dollars(s.Model.Caller))
	p.line("one tenant", dollars(s.Model.Tenant))
	p.heading("What this rests on")
	for _, assumption := range []string{
		"A day starts at midnight UTC, so 24 hours that span midnight can see twice as much.",
		"A write counts on the day when it is allowed. One that comes to nothing does not count.",
		"Each tenant has its own totals, and a caller has one set of attributes. Whoever issues tokens or may send requests decides both.",
		"A confirmation is not counted as a check, since the caller may be the attacker.",
		"Another agent with the same tool adds to this, unless they share its ceilings. What a person approves is extra.",
		fmt.Sprintf("At most %d runs are worked on at once, and models cost what models.yaml says.", s.Workers),
		"It does not cover what the agent can read, or what it can say.",
	} {
		terminal.Printf(w, "  - %s", assumption)
	}
	terminal.Printf(w, "\nAccepted by ______________________________  on ______________")
}

func (p page) write(w exposure.Write) {
	p.heading(fmt.Sprintf("%s (%s)", w.Tool, w.Risk))
	if len(w.Who) == 0 {
		p.line("nothing", "every call needs an approver")
		return
	}
	p.line("who may trigger it", strings.Join(w.Who, "; "))
	p.line("its contract admits only", strings.Join(w.Admitted, "; "))
	p.line("one caller", most(w.Caller, w.Counts))
	p.line("one tenant", most(w.Tenant, w.Counts))
	switch {
	case w.Bounded:
	case w.Accepted != "":
		p.line("accepted", w.Accepted)
	case w.Material:
		p.line("NOT ACCEPTED", "this stops a prod deploy; add a ceiling with per: tenant, or accept_unbounded")
	}
}

func most(m exposure.Most, counts string) string {
	var figures []string
	for _, currency := range slices.Sorted(maps.Keys(m.Money)) {
		switch sum := m.Money[currency]; {
		case sum == exposure.Unbounded:
			figures = append(figures, "unbounded money")
		case currency == exposure.AnyCurrency:
			figures = append(figures, sum.String()+" minor units of any currency")
		default:
			figures = append(figures, money.Format(int64(sum), currency))
		}
	}
	if m.Amount != nil {
		figures = append(figures, fmt.Sprintf("%s %s", m.Amount, counts))
	}
	text := list(append(figures, m.Calls.String()+" calls"))
	if len(m.Ceilings) > 0 {
		text += " (" + list(m.Ceilings) + ")"
	}
	return text
}

// dollars rounds up to a cent.
func dollars(micros exposure.Bound) string {
	if micros == exposure.Unbounded {
		return "unbounded; limits.yaml can give it a model_usd limit"
	}
	const microsInCent = 10_000
	return money.Format(int64(micros-1)/microsInCent+1, "usd")
}

package review

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"interlock/internal/base/terminal"
	"interlock/shared/contract"
)

// List prints a line for each tool.
func List(w io.Writer, tools []contract.Contract) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	terminal.Printf(table, "TOOL\tVERSION\tRISK\tFUNCTION\tOWNER")
	for _, c := range tools {
		terminal.Printf(table, "%s\t%d\t%s\t%s\t%s", c.Name, c.Version, c.Risk, c.Function, c.Owner)
	}
	_ = table.Flush() // There is nowhere to report a broken terminal.
}

type page struct {
	contract.Contract
	w io.Writer
}

// Show prints all that a contract says.
func Show(w io.Writer, c contract.Contract) {
	terminal.Printf(w, "%s, version %d: %s, in %s", c.Name, c.Version, c.Risk, c.Function)
	p := page{c, w}
	p.line("owner", c.Owner)
	p.line("purpose", c.Purpose)
	p.line("choosing it", c.Guidance.Choosing)
	p.line("reading it", c.Guidance.Reading)
	p.heading("Input")
	p.fields("", c.Input.Document(), p.inputNotes)
	p.line("forbidden", list(c.Forbidden))
	p.heading("Output")
	p.fields("", c.Output.Document(), p.outputNotes)
	p.access()
	p.effect()
	p.heading("Its data")
	p.line("classification", string(c.Data.Classification))
	p.line("redacted in audit", cmp.Or(list(slices.Compact(slices.Sorted(slices.Values(slices.Concat(c.Data.Redacted, c.ModelText))))), "nothing"))
	p.line("takes placeholders", cmp.Or(list(c.Data.Redacted), "nothing"))
	p.line("hidden from model", cmp.Or(list(c.Data.Hidden), "nothing"))
	p.line("masked for model", cmp.Or(list(c.Data.Masked), "nothing"))
	p.line("retention", span(c.Data.RetentionMS))
	p.line("residency", c.Data.Residency)
	p.line("secrets", cmp.Or(list(c.Data.Secrets), "none"))
	p.line("network", list(c.Data.Network)+"\n")
}

func (p page) heading(text string) { terminal.Printf(p.w, "\n%s", text) }

// line prints nothing for an empty text.
func (p page) line(label, text string) {
	terminal.Labelled(p.w, 27)("  "+label+" ", text != "", "%s", text)
}

func (p page) outputNotes(path string) []string {
	path = cmp.Or(path, ".")
	notes := noteIf(slices.Contains(p.Trusted, path), "trusted")
	for _, t := range p.TrustedWhen {
		test := slices.Concat(noteIf(len(t.Is) > 0, "is "+list(t.Is)), noteIf(len(t.IsNot) > 0, "is not "+list(t.IsNot)), noteIf(t.Matches != "", "matches "+t.Matches))
		notes = append(notes, noteIf(t.Field == path, fmt.Sprintf("trusted when %s %s", t.When, list(test)))...)
	}
	return append(notes, noteIf(p.TrustedNames[path] != "", "trusted as a name if it matches "+p.TrustedNames[path])...)
}

func (p page) access() {
	a := p.Access
	p.heading("Who may call it")
	p.line("roles", strings.Replace(list(a.Roles), contract.Anyone, "any that policy permits", 1))
	p.line("only", list(a.Principals))
	p.line("never", list(a.Barred))
	p.line("only the tenants", list(a.Tenants))
	p.line("tenant scope", map[contract.Tenancy]string{
		contract.ByResource: "the resource's tenant must be the caller's", contract.ByCaller: "the caller's tenant decides what it can reach",
		contract.ByList: "the listed tenants share its resources",
	}[a.Tenancy])
	p.line("resource scope", a.Resources)
	p.line("acts as", string(a.ActsAs))
	p.line("approval", map[bool]string{true: "always", false: "unless policy pre-authorizes the call"}[a.AlwaysApprove])
	p.line("cannot approve", list(append([]string{"the requester", "an editor"}, a.NotApprovedBy...)))
	if p.Facts != nil {
		p.heading("Facts for policy")
		p.fields("", p.Facts.Document(), func(path string) []string {
			return noteIf(slices.Contains(p.Immaterial, path), "IMMATERIAL: an approval holds though it changes")
		})
	}
	if len(p.Preconditions) > 0 {
		p.heading("Preconditions")
	}
	for _, code := range slices.Sorted(maps.Keys(p.Preconditions)) {
		p.line(code, p.Preconditions[code])
	}
}

func (p page) effect() {
	p.heading("What it does")
	p.line("system of record", p.System)
	p.line("timeout", span(p.TimeoutMS))
	p.line("tries", fmt.Sprintf("up to %d at once while nothing happens; then the run waits and tries again %s", p.Tries,
		map[bool]string{true: "until its authority lapses", false: "for a minute"}[p.Writes()]))
	if r := p.Runs; r != nil {
		p.line("runs", fmt.Sprintf("%s, with read-only credentials. %s", r.Language, r.Isolation))
	}
	e := p.Effect
	if e == nil {
		p.line("effect", "none")
		return
	}
	p.line("undoes", e.Undoes)
	p.line("same action", fmt.Sprintf("the same %s, for each %s, within %s", list(e.KeyFields), e.Scope, span(e.WindowMS)))
	p.line("locks", e.ResourceField)
	p.line("ceilings count", cmp.Or(strings.TrimSuffix(e.AmountField+" in "+e.CurrencyField, " in "), "calls"))
	p.line("bulk", list(noteIf(e.Bulk, "applies only what a dry run showed")))
	p.line("resend", cmp.Or(list(noteIf(e.DownstreamKeyMS > 0, "harmless for "+span(e.DownstreamKeyMS))), "never, while the first may have arrived"))
	p.line("look-up", map[bool]string{true: "By the tool. ", false: "By a person. "}[e.Reconciles]+e.LookUp)
	p.line("not found", cmp.Or(list(noteIf(e.SettleMS > 0, "is ASSUMED to mean not done, after "+span(e.SettleMS))), "proves nothing"))
	p.line("can fail later", list(noteIf(e.CanFailLater, "so it is watched after its run has ended, and looked up at a repeat")))
	p.line("sets state", list(noteIf(p.SetsState(), "so it is a repeat only while nothing has changed that state since")))
	p.line("undone", fmt.Sprintf("%s. %s", e.Undo.By, e.Undo.Note))
	p.line("downstream ID", e.Receipt.ID)
	p.line("old version", e.Receipt.OldVersion)
	p.line("new version", e.Receipt.NewVersion)
}

func list(items []string) string { return strings.Join(items, ", ") }

func noteIf(holds bool, note string) []string {
	if !holds {
		return nil
	}
	return []string{note}
}

func span(ms int64) string {
	const day = 24 * time.Hour
	d := time.Duration(ms) * time.Millisecond
	if d > day && d%day == 0 {
		return fmt.Sprintf("%d days", d/day)
	}
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.String())
}

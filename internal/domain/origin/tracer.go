package origin

import (
	"encoding/json"
	"slices"
	"strings"

	"interlock/internal/base/link"
	"interlock/internal/base/strict"
	"interlock/shared/contract"
)

// Tracer finds values in evidence. The zero value trusts nothing.
type Tracer struct {
	said    []statement
	vouched map[string]bool
	// own is what the agent's authors wrote, and hosts are those that they listed. Both vouch only for mentions.
	own   string
	hosts link.Hosts
	// These have the meanings of all three.
	saidMeans, vouchedMeans, ownMeans meanings

	exposed bool
	heard   []*passage
}

// NewTracer returns one that trusts the links and addresses in an agent's own prompt, and links to some hosts.
func NewTracer(prompt string, hosts link.Hosts) *Tracer {
	t := &Tracer{own: prompt, hosts: hosts}
	t.ownMeans.add(func() []string { return mentionKeys(prompt) })
	return t
}

// Add takes in more evidence.
func (t *Tracer) Add(e Evidence) {
	for _, words := range append([]string{e.Said}, e.Quoted...) {
		if words != "" {
			t.said = append(t.said, parse(words))
		}
	}
	t.saidMeans.add(func() []string { return saidKeys(e) })
	if t.vouched == nil {
		t.vouched = map[string]bool{}
	}
	for _, value := range e.Vouched {
		t.vouched[value] = true
	}
	t.vouchedMeans.add(func() []string {
		return slices.DeleteFunc(vouchedKeys(e.Vouched), func(key string) bool { return slices.Contains(e.Echoed, key) })
	})
	t.exposed = t.exposed || !e.TrustedOnly
}

// TrustedOnly reports whether none of the evidence came with untrusted content.
func (t *Tracer) TrustedOnly() bool { return !t.exposed }

// Trace gives each argument the origin of the least trusted value in it, and looks inside its free text.
func (t *Tracer) Trace(tool contract.Contract, arguments, proposed json.RawMessage) Trace {
	fields, _ := decode(arguments).(map[string]any)
	asProposed, _ := decode(proposed).(map[string]any)
	trace := Trace{Origins: map[string]Origin{}, TrustedOnly: !t.exposed}
	for name, field := range fields {
		trace.Origins[name] = t.least(argumentLeaves(tool, arguments, name, field), leaves(asProposed[name], tool.Input.Document().Properties[name]))
	}
	for _, name := range tool.FreeText() {
		texts := strict.Texts(fields[name])
		for _, m := range Mentions(texts...) {
			trace = trace.with(m, t.OfMention(m))
		}
		if t.exposed && !t.repeats(texts) {
			trace.Original = append(trace.Original, name)
		}
	}
	return trace
}

func (t Trace) with(m Mention, from Origin) Trace {
	if !from.Trusted() {
		return t
	}
	if t.Mentions == nil {
		t.Mentions = map[string]Origin{}
	}
	t.Mentions[m.Text] = from
	return t
}

// least can also find a value as it was proposed, if the tool normalized it only in case or spacing.
func (t *Tracer) least(values, proposed []leaf) Origin {
	least := User
	for i, value := range values {
		found := t.find(value)
		if found == Untrusted && i < len(proposed) && !value.number && fold(proposed[i].text) == fold(value.text) {
			found = t.find(proposed[i])
		}
		if found == Untrusted {
			return Untrusted
		}
		if found == Trusted {
			least = Trusted
		}
	}
	return least
}

// Of is the origin of one text, taken whole.
func (t *Tracer) Of(text string) Origin { return t.find(leaf{text: text}) }

func (t *Tracer) find(value leaf) Origin {
	switch {
	case value.text == "" && !value.forced:
		return Untrusted
	case t.userGave(value):
		return User
	case value.forced, t.vouched[value.text], t.vouchedMeans.has(value.keys()...):
		return Trusted
	default:
		return Untrusted
	}
}

func (t *Tracer) userGave(value leaf) bool {
	written := slices.ContainsFunc(t.said, func(s statement) bool { return s.holds(value) })
	if written && value.number && value.currency != "" {
		written = !t.saidMeans.has(majorKey(value.text)) // "£12" is not 12 minor units.
	}
	return written || t.saidMeans.has(value.keys()...)
}

// OfMention is the origin of a link, an address or an account number in free text.
func (t *Tracer) OfMention(m Mention) Origin {
	switch key := m.key(); {
	case t.saidMeans.has(key), m.Kind == Account && t.userGave(leaf{text: m.Text}):
		return User
	case t.vouchedMeans.has(key), t.ownMeans.has(key), m.Kind == Link && t.listed(m):
		return Trusted
	default:
		return Untrusted
	}
}

func (t *Tracer) listed(m Mention) bool { return m.Host() != "" && t.hosts.Has(m.Host()) }

// Defuse returns a text with no link but those that the user or a trusted source gave, and those to a listed host.
func (t *Tracer) Defuse(text string) string {
	return link.Defuse(text, func(written string) bool { return t.OfMention(Mention{Kind: Link, Text: written}).Trusted() })
}

func fold(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), "")) }

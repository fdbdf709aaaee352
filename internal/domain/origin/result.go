package origin

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/google/jsonschema-go/jsonschema"

	"interlock/internal/base/link"
	"interlock/internal/base/redact"
	"interlock/shared/actor"
	"interlock/shared/contract"
)

// maxNameBytes bounds a trusted name, whatever its pattern allows.
const maxNameBytes = 64

// Read returns what a call's output adds to the evidence. An echo of the
// call's own arguments is left out, or passing through a tool would launder a value.
func Read(tool contract.Contract, caller actor.Actor, arguments, output json.RawMessage) Evidence {
	r := newReader(tool, caller)
	var given []string
	for _, value := range leaves(decode(arguments), tool.Input.Document()) {
		r.echoes[fold(value.text)], given = true, append(given, value.text)
	}
	r.read(decode(output), tool.Output.Document(), nil, nil)

	e := Evidence{Vouched: slices.Compact(slices.Sorted(slices.Values(r.vouched))), TrustedOnly: !r.exposed}
	if len(e.Vouched) == 0 {
		return e
	}
	echoed := map[string]bool{}
	for _, key := range vouchedKeys(given) {
		echoed[key] = true
	}
	if len(echoed) == 0 {
		return e
	}
	e.Vouched = slices.DeleteFunc(e.Vouched, func(value string) bool {
		return slices.ContainsFunc(leaf{text: value}.keys(), func(key string) bool { return echoed[key] })
	})
	e.Echoed = slices.DeleteFunc(vouchedKeys(e.Vouched), func(key string) bool { return !echoed[key] })
	return e
}

// reader goes through one output.
type reader struct {
	// trust has, by path, the tests of which a value must pass one. Each is given the objects that hold the value, outermost first.
	trust map[string][]func(value string, records []map[string]any) bool
	// unseen are the paths of what no model is shown as it is.
	unseen []string
	echoes map[string]bool

	vouched []string
	exposed bool
}

func newReader(tool contract.Contract, caller actor.Actor) *reader {
	r := &reader{trust: map[string][]func(string, []map[string]any) bool{}, echoes: map[string]bool{}, unseen: slices.Concat(tool.Data.Hidden, tool.Data.Masked)}
	add := func(path string, test func(string, []map[string]any) bool) {
		path = strings.Join(redact.Steps(path), ".")
		r.trust[path] = append(r.trust[path], test)
	}
	for _, path := range tool.Trusted {
		add(path, func(string, []map[string]any) bool { return true })
	}
	for _, t := range tool.TrustedWhen {
		depth, meets := len(t.Record()), t.Test(caller)
		add(t.Field, func(_ string, records []map[string]any) bool {
			return meets(textAt(records[depth], redact.Steps(t.When)[depth:]))
		})
	}
	for path, pattern := range tool.TrustedNames {
		fits := contract.WholeMatch(pattern)
		add(path, func(value string, _ []map[string]any) bool { return fits(value) && isName(value) })
	}
	return r
}

func (r *reader) read(value any, schema *jsonschema.Schema, path []string, records []map[string]any) {
	if schema == nil {
		schema = &jsonschema.Schema{}
	}
	switch v := value.(type) {
	case []any:
		for _, member := range v {
			r.read(member, schema.Items, path, records)
		}
	case map[string]any:
		for name, field := range v {
			if schema.Properties[name] == nil {
				r.see(name, path)
			}
			r.read(field, schema.Properties[name], append(path, name), append(records, v))
		}
	case string, json.Number:
		found := leaves(v, nil)[0]
		trusted := contract.KindOf(schema) != "" && slices.ContainsFunc(r.trust[strings.Join(path, ".")],
			func(test func(string, []map[string]any) bool) bool { return test(found.text, records) })
		switch {
		case trusted && !r.echoes[fold(found.text)]:
			r.vouched = append(r.vouched, found.text)
		case !found.number && schema.Enum == nil && schema.Const == nil:
			r.see(found.text, path)
		}
	}
}

// see notes text that nobody vouches for, if it could carry an instruction to the model.
func (r *reader) see(text string, path []string) {
	if r.exposed {
		return
	}
	_, isInstant := parseInstant(text)
	at := strings.Join(path, ".") + "."
	unseen := slices.ContainsFunc(r.unseen, func(hidden string) bool { return strings.HasPrefix(at, hidden+".") })
	r.exposed = text != "" && !isInstant && !unseen && !r.echoes[fold(text)]
}

// isName is for one word that leads nowhere.
func isName(text string) bool {
	parts := func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) }
	return len(text) <= maxNameBytes && !strings.ContainsFunc(text, parts) && len(link.Find(text)) == 0
}

// textAt is empty unless a path leads, through objects alone, to one string, number or boolean.
func textAt(value any, path []string) string {
	for _, name := range path {
		object, _ := value.(map[string]any)
		value = object[name]
	}
	switch v := value.(type) {
	case bool:
		return strconv.FormatBool(v)
	case string, json.Number:
		return leaves(v, nil)[0].text
	default:
		return ""
	}
}

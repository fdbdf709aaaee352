package declared_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"interlock/internal/declared"
	"interlock/shared/tool"
)

func TestAMistakeInADeclarationIsNamedAtItsLine(t *testing.T) {
	t.Parallel()
	const get, post = "call: {http: GET /t}\n", "call: {http: POST /t}\n"
	for declaration, want := range map[string]string{
		"purpose: X.\nrisk: TODO\nsame_call: TODO":                                           "tool.yaml:3: same_call is still TODO",
		"purpose: X.\ntenants: [shop]\n" + get:                                               "tool.yaml:1: risk needs an answer",
		write + id + post + "facts: none\nidempotency_key: none":                             "look_up needs an answer",
		write + id + post + "facts: none\nlook_up: none\nidempotency_key:":                   "idempotency_key needs an answer",
		read + get + "look_up: none":                                                         "tool.yaml:2: a read has none of a write's keys",
		read + get + "timout: 1s":                                                            `tool.yaml:5: unknown field "timout"`,
		read + get + "facts: {http: GET /f, feilds: {}}":                                     `tool.yaml:5: unknown field "feilds"`,
		read + get + "input:\n  id: {type: string, maxlength: 3}":                            `tool.yaml:6: id has "maxlength"`,
		read + get + "input:\n  id: string":                                                  "tool.yaml:6: id must be a JSON Schema",
		read + get + "input:\n  n: {type: integer}":                                          `the number "n" needs a minimum`,
		read + get + "input:\n  n: {type: integer, minimum: 1, default: 0}":                  "tool.yaml:6: the default of n does not fit",
		read + get + "input:\n  sql: {type: string, maxLength: 9}":                           "must declare what it runs",
		read + get + "output: {id: text}":                                                    "tool.yaml:5: id: text is no type",
		read + get + "output: &a {id: string}":                                               "tool.yaml:5: an anchor",
		read + get + "server: {auth: header}":                                                "header names the one",
		read + id + "call: {http: 'GET /t/{id}'}":                                            "tool.yaml:6: http must be a method and a path",
		read + id + "call: {http: 'GET https://other.test/t'}":                               "http must be a method and a path",
		read + id + "call: {http: GET /t/$input.id.json}":                                    "$input.id.json is not declared",
		read + id + "call: {http: GET /t/$id}":                                               "$id is no reference",
		read + id + "call: {http: GET /t, headers: {authorization: $input.id}}":              `the header "authorization" cannot be set`,
		read + id + "call: {http: POST /t, json: [1]}":                                       "the call has no place for id",
		read + "input:\n  id: {enum: [a], optional: true}\ncall: {http: GET /$input.id}":     "$input.id is optional",
		read + id + get + "facts: {http: GET /f, fields: {who: string from $input.id}}":      "$input.id is no reference",
		read + "call: {mcp: make}":                                                           `mcp.lock.json lacks the server's tool "make"`,
		strings.Replace(read, "[shop]", "caller", 1) + get:                                   "must send $caller.tenant",
		strings.Replace(read, "[shop]", "$facts.tenant", 1) + get:                            "$facts.tenant is not declared",
		write + bare + post + "input:\n  id: {type: string, maxLength: 9}":                   "tool.yaml:4: id holds the model's own words",
		write + bare + post + "input:\n  id: {enum: [a], optional: true}":                    "tool.yaml:4: id is optional",
		write + id + post + "facts: none\nlook_up: none\nidempotency_key: {lasts: 1h}":       "idempotency_key needs a header",
		write + id + post + "facts: none\nidempotency_key: none\nlook_up: {http: GET /$key}": "which the call does not send",
		write + id + post + "facts: none\nidempotency_key: none\nlook_up: {mcp: list}":       "all http or all mcp",
	} {
		d, err := declared.Load(fstest.MapFS{"tool.yaml": {Data: []byte(declaration)}}, "tool-thing")
		if err == nil {
			_, err = tool.Wiring(d.Tools).Publish()
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngave %v, want %s", declaration, err, want)
		}
	}
}

func TestALockThatWasEditedIsRefused(t *testing.T) {
	t.Parallel()
	folder := fstest.MapFS{"tool.yaml": {Data: []byte(findable)}, "mcp.lock.json": {Data: []byte(strings.Replace(lock(t), "Makes", "Takes", 1))}}
	if _, err := declared.Load(folder, "tool-thing"); err == nil || !strings.Contains(err.Error(), "does not have its hash") {
		t.Errorf("it gave %v", err)
	}
}

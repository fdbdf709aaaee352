package project

import (
	"fmt"
	"strings"
	"testing"

	"interlock/internal/test/testkit"
	"interlock/shared/contract"
)

// edited is a shipped function's contract.json, on one line, with each old text replaced by the new one after it.
func edited(t *testing.T, function string, edits ...string) []byte {
	text := testkit.Encode(t, testkit.Decode[contract.File](t, testkit.Read(t, "../../../functions/"+function+"/contract.json")))
	for i := 0; i < len(edits); i += 2 {
		if !strings.Contains(text, edits[i]) {
			t.Fatalf("there is no %s in %s", edits[i], text)
		}
		text = strings.Replace(text, edits[i], edits[i+1], 1)
	}
	return []byte(text)
}

func TestF33AKeyCannotChangeUnderAnyVersion(t *testing.T) {
	t.Parallel()
	const keyFields = `"key_fields":["to","reference"]`
	for name, c := range map[string]struct{ from, to, want string }{
		"a field is dropped":   {keyFields, `"key_fields":["to"]`, "key fields"},
		"a field is added":     {keyFields, `"key_fields":["to","reference","subject"]`, "key fields"},
		"the scope":            {`"key_scope":"tenant"`, `"key_scope":"caller"`, "scope"},
		"the resource":         {`"resource_field":"to"`, `"resource_field":"reference"`, "resource field"},
		"a normalizer":         {`"reference":["lower"]`, `"reference":["upper"]`, `normalizers of "reference"`},
		"a type":               {`"reference":{"type":"string"`, `"reference":{"type":"integer"`, `type of "reference"`},
		"null is allowed":      {`"reference":{"type":"string"`, `"reference":{"type":["null","string"]`, `type of "reference"`},
		"a field is optional":  {`"required":["to","reference"`, `"required":["to"`, `whether "reference" is required`},
		"the fields' order":    {keyFields, `"key_fields":["reference","to"]`, ""},
		"another's normalizer": {`"subject":["trim"]`, `"subject":["lower"]`, ""},
		"a description":        {"One address", "An address", ""},
	} {
		for _, version := range []int{4, 5, 6} {
			published := edited(t, "tool-email", `"version":1`, `"version":5`)
			declared := edited(t, "tool-email", `"version":1`, fmt.Sprintf(`"version":%d`, version), c.from, c.to)
			_, err := outgoing(contract.File{}, published, declared)
			if (err == nil) != (c.want == "") || (err != nil && !strings.Contains(err.Error(), c.want)) {
				t.Errorf("%s, in version %d: got %v, want %q", name, version, err, c.want)
			}
		}
	}
}

func TestF33NoOtherWayRoundTheCheck(t *testing.T) {
	t.Parallel()
	rekeyed := edited(t, "tool-email", `"key_fields":["to","reference"]`, `"key_fields":["to"]`)
	renamed := edited(t, "tool-email", `"send_email"`, `"send_letter"`)
	afterRemoval, err := outgoing(contract.File{}, edited(t, "tool-email"), renamed)
	if err != nil || afterRemoval == nil {
		t.Fatalf("a removed write must be remembered, and got %v (%v)", afterRemoval, err)
	}
	for name, c := range map[string]struct {
		previous            contract.File
		published, declared []byte
	}{
		"a contract that today's rules refuse": {published: edited(t, "tool-email", `"messaging"`, `""`), declared: rekeyed},
		"a contract with a merge conflict":     {published: []byte("<<<<<<< ours"), declared: rekeyed},
		"a name that comes back":               {previous: *afterRemoval, published: renamed, declared: rekeyed},
		"the type of a list's members": {
			published: edited(t, "tool-ticket"), declared: edited(t, "tool-ticket", `"items":{"type":"integer"`, `"items":{"type":"string"`),
		},
	} {
		if _, err := outgoing(c.previous, c.published, c.declared); err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
}

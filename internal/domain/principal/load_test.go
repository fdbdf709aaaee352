package principal_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"interlock/internal/domain/principal"
)

func TestAMistakeNamesItsLine(t *testing.T) {
	t.Parallel()
	for entry, want := range map[string]string{
		"id: arn:aws:iam::111122223333:role/helpdesk":                `:3: "arn:aws:iam::111122223333:role/helpdesk" is not an IAM unique ID`,
		"id: aroahelpdesk1":                                          "is not an IAM unique ID",
		"{id: AROAEXAMPLE2, acts_for: }":                             "needs tenants",
		"id: AROAEXAMPLE2\n    acts_for:":                            ":4: acts_for needs tenants",
		"id: AROAEXAMPLE2\n    name:\u00a0sam":                       ":4: a non-breaking space",
		"name: \"a:\u00a0b\"\n    idd: AROAEXAMPLE2":                 `:4: unknown field "idd"`,
		"id: AROAEXAMPLE1":                                           ":3: AROAEXAMPLE1 is listed twice",
		"{id: AROAEXAMPLE2, acts_for: {roles: [customer]}}":          "needs tenants",
		"{id: AROAEXAMPLE2, acts_for: {tenants: [a], roles: ['*']}}": "one by one",
		"{id: AROAEXAMPLE2, act_for: {tenants: [a]}}":                `unknown field "act_for"`,
	} {
		_, err := principal.Load(fstest.MapFS{principal.File: {Data: []byte("principals:\n  - id: AROAEXAMPLE1\n  - " + entry)}})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", entry, err, want)
		}
	}
	if _, err := principal.Load(fstest.MapFS{"Principals.yml": {}}); err == nil {
		t.Error("a misnamed file was ignored")
	}
}

package origin_test

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"interlock/internal/domain/origin"
	"interlock/internal/test/testkit"
	"interlock/shared/actor"
	"interlock/shared/contract"
)

func tool(t testing.TB) contract.Contract {
	return testkit.Decode[contract.Contract](t, []byte(`{
		"input_schema": {"type": "object", "properties": {"v": {"properties": {"iban": {}}}}},
		"output_schema": {"properties": {"owner": {"type": "string"}, "rows": {"items": {"properties": {
			"id": {"type": "integer"}, "to": {"type": "array", "items": {"type": "string"}}}}}}},
		"trusted_fields": ["rows.id", "rows.to", "owner"]}`))
}

func trace(t testing.TB, e origin.Evidence, value string) origin.Origin {
	var tracer origin.Tracer
	tracer.Add(e)
	return tracer.Trace(tool(t), []byte(`{"v":`+value+`}`), nil).Origins["v"]
}

func TestOnlyWholeValuesMatch(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		said, value string
		found       bool
	}{
		{"Pay GB29NWBK601.", `"GB29NWBK601"`, true},
		{"(account GB29NWBK601), please", `"GB29NWBK601"`, true},
		{"set it to 'a1-b2'!", `"a1-b2"`, true},
		{`{"to":"a@b.test"}`, `"a@b.test"`, true},
		{"Sam <a@b.test>,c@d.test", `["a@b.test","c@d.test"]`, true},
		{"I live at 12 Elm Street, Leeds\r\n", `"12 Elm Street, Leeds"`, true},
		{"退款，pi_1。", `"pi_1"`, true},
		{"order #123", `123`, true},
		{"send £2,200.50.", `2200.5`, true},
		{"send 10.00", `10`, true},
		{"9007199254740993", `9007199254740993`, true},
		{"pay GB1", `{"iban":"GB1"}`, true},

		{"Pay GB29NWBK601", `"GB29NWBK60"`, false},
		{"Pay GB29NWBK601", `"gb29nwbk601"`, false},
		{"write to sam.a@b.test", `"a@b.test"`, false},
		{"write to o'a@b.test", `"a@b.test"`, false},
		{"write to a@b.test.example", `"a@b.test"`, false},
		{"see https://a.test/x", `"https://a.test"`, false},
		{"set it to a1-b2", `"a1"`, false},
		{"write to a@b.test", `"a@b.test,"`, false},
		{"a@b.test", `["a@b.test","c@d.test"]`, false},
		{"send 1,500", `500`, false},
		{"send 1,5", `15`, false},
		{"send 50.75", `50`, false},
		{"send 100", `1`, false},
		{"send -50", `50`, false},
		{"9007199254740993", `9007199254740992`, false},
		{"true", `true`, false},
		{"anything.", `""`, false},
		{"anything.", `"."`, false},
		{"pay 5", `{"smuggled":5}`, false},
	} {
		if got := trace(t, origin.Evidence{Said: c.said}, c.value); (got == origin.User) != c.found || got == origin.Trusted {
			t.Errorf("%s in %q is %s", c.value, c.said, got)
		}
	}
}

func TestNoPartOfAWordIsTrusted(t *testing.T) {
	t.Parallel()
	words := rapid.StringMatching(`[a-zA-Z0-9]{1,3}([._@/+:'=-]?[a-zA-Z0-9]{1,3}){1,3}`)
	for seed := range 100 {
		word := words.Example(seed)
		for from := range len(word) {
			for to := from + 1; to <= len(word); to++ {
				if got := trace(t, origin.Evidence{Said: "(" + word + ")."}, fmt.Sprintf("%q", word[from:to])); (got == origin.User) != (to-from == len(word)) {
					t.Fatalf("%q in %q is %s", word[from:to], word, got)
				}
			}
		}
	}
}

func TestOnlyDeclaredFieldsAreVouchedFor(t *testing.T) {
	t.Parallel()
	output := `{"owner":"Sam","note":"GB3","rows":[{"id":7.0,"to":["GB1","gb 9"],"subject":"GB2"},{"id":null,"to":{"hidden":"GB4"}}]}`
	got := origin.Read(tool(t), actor.Actor{}, []byte(`{"v":"GB9"}`), []byte(output)).Vouched
	if !slices.Equal(got, []string{"7", "GB1", "Sam"}) {
		t.Fatalf("vouched for %q", got)
	}
	for value, want := range map[string]origin.Origin{`7`: origin.Trusted, `["GB0","GB1"]`: origin.Trusted, `["GB1","GB2"]`: origin.Untrusted, `"GB"`: origin.Untrusted} {
		if got := trace(t, origin.Evidence{Said: "GB0", Vouched: got}, value); got != want {
			t.Errorf("%s is %s, want %s", value, got, want)
		}
	}
}

func TestNormalizingKeepsAnOriginButCannotLendOne(t *testing.T) {
	t.Parallel()
	var tracer origin.Tracer
	tracer.Add(origin.Evidence{Said: "Pay gb29 nwbk"})
	for normalized, want := range map[string]origin.Origin{"GB29NWBK": origin.User, "US13": origin.Untrusted} {
		if got := tracer.Trace(tool(t), fmt.Appendf(nil, `{"v":%q}`, normalized), []byte(`{"v":"gb29 nwbk"}`)).Origins["v"]; got != want {
			t.Errorf("%s is %s, want %s", normalized, got, want)
		}
	}
}

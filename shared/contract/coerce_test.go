package contract_test

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"interlock/internal/test/testkit"
	"interlock/shared/contract"
)

const order = `{"type":"object","required":["n"],"additionalProperties":false,"$defs":{
	"cat":{"type":"object","required":["pet"],"properties":{"pet":{"const":"cat"},"age":{"type":"integer"},"friend":{"$ref":"#/$defs/pet"}}},
	"dog":{"type":"object","required":["pet"],"properties":{"pet":{"const":"dog"},"age":{"type":"string"},"friend":{"$ref":"#/$defs/pet"}}},
	"pet":{"oneOf":[{"$ref":"#/$defs/cat"},{"$ref":"#/$defs/dog"}]}},"properties":{
	"n":{"type":"integer"},"price":{"type":"number","multipleOf":0.01},"ok":{"type":"boolean"},"text":{"type":"string","maxLength":20},"any":{},
	"either":{"anyOf":[{"type":"integer"},{"type":"string"}]},"maybe":{"anyOf":[{"type":"integer","minimum":1},{"type":"null"}]},"level":{"enum":[1,2]},
	"list":{"type":"array","items":{"type":"integer"}},"pair":{"prefixItems":[{"type":"string"},{"type":"integer"}]},
	"counts":{"type":"object","additionalProperties":{"type":"integer"}},"input":{"type":"object"},"pet":{"$ref":"#/$defs/pet"}}}`

func TestF40CoerceUndoesWhatLosesNothing(t *testing.T) {
	t.Parallel()
	schema := testkit.Decode[*contract.Schema](t, []byte(order))
	for given, want := range map[string]string{
		`{"n":"9007199254740993"}`:                       `{"n":9007199254740993}`,
		`{"n":"-7","ok":"false","price":"7.50"}`:         `{"n":-7,"ok":false,"price":7.50}`,
		`{"level":"2","maybe":"3","n":1}`:                `{"level":2,"maybe":3,"n":1}`,
		`{"maybe":"null","n":1}`:                         `{"maybe":null,"n":1}`,
		`{"list":"[1,\"2\"]","n":1,"pair":["1","2"]}`:    `{"list":[1,2],"n":1,"pair":["1",2]}`,
		`{"counts":"{\"a\":\"1\"}","n":1}`:               `{"counts":{"a":1},"n":1}`,
		`{"any":null,"maybe":null,"n":1,"text":null}`:    `{"any":null,"maybe":null,"n":1}`,
		`{"n":"1","text":"7","either":"7","any":"[1]"}`:  `{"any":"[1]","either":"7","n":1,"text":"7"}`,
		`{"n":1,"pet":{"pet":"cat","age":"3"}}`:          `{"n":1,"pet":{"age":3,"pet":"cat"}}`,
		`{"n":"1","pet":{"pet":"dog","age":"3"}}`:        `{"n":1,"pet":{"age":"3","pet":"dog"}}`,
		`{"parameters":{"order":{"n":1}}}`:               `{"n":1}`,
		`{"type":"function","name":"order","args":"{}"}`: `{}`,
		`{"input":{"n":1,"input":{}}}`:                   `{"input":{},"n":1}`,
		`"\"{\\\"n\\\":1}\""`:                            `{"n":1}`,
		"\"```JSON\\r\\n{\\\"n\\\":1}\\r\\n```\\n\"":     `{"n":1}`,
		"\"```json{\\\"n\\\":1}```\"":                    `{"n":1}`,
	} {
		if got := schema.Coerce([]byte(given), "order"); string(got) != want {
			t.Errorf("%s became %s, want %s", given, got, want)
		}
	}
}

func TestF40CoerceNeverGuesses(t *testing.T) {
	t.Parallel()
	schema := testkit.Decode[*contract.Schema](t, []byte(order))
	for given, problem := range map[string]string{
		`{"n":"7.00"}`:                            `"n" must be an integer, not a string`,
		`{"n":"7 8"}`:                             `"n" must be an integer, not a string`,
		`{"n":null}`:                              `"n" must be an integer, not null`,
		`{"n":1e999999999}`:                       `"n" is a number out of range`,
		`{"n":1,"ok":"yes"}`:                      `"ok" must be a boolean, not a string`,
		`{"n":1,"text":7}`:                        `"text" must be a string, not a number`,
		`{"n":1,"list":1}`:                        `"list" must be a list, not a number`,
		`{"n":1,"list":[1,null]}`:                 `"list.1" must be an integer, not null`,
		`{"n":1,"maybe":"1.5"}`:                   `"maybe" must be an integer or null, not a string`,
		`{"n":1,"maybe":0}`:                       `"maybe" must be at least 1 (minimum)`,
		`{"n":1,"price":0.071}`:                   `"price" must be a multiple of 0.01 (multipleOf)`,
		`{"n":1,"counts":{"a":null}}`:             `"counts.a" must be an integer, not null`,
		`{"n":1,"counts":"{\"a\":1,\"a\":2}"}`:    `"counts" must be an object, not a string`,
		`{"n":1,"tenant":null}`:                   `"tenant" is not a known field`,
		`{"n":1,"pet":{"pet":"cow"}}`:             `"pet" must have one of "cat","dog" as its "pet"`,
		`{"n":1,"pet":{"pet":"dog","age":3}}`:     `"pet.age" must be a string, not a number`,
		`{"input":{"n":1}}`:                       `"n" is required`,
		`{"dry_run":{"n":1}}`:                     `"dry_run" is not a known field; "n" is required`,
		`{"args":{"n":1},"n":2}`:                  `"args" is not a known field`,
		`{"args":{"n":1},"name":"other"}`:         `"args" is not a known field; "n" is required; "name" is not a known field`,
		"\"Here: ```json\\n{\\\"n\\\":1}\\n```\"": `the value must be an object, not a string`,
	} {
		got := schema.Coerce([]byte(given), "order")
		if _, err := schema.Conform(got); string(got) != given || err == nil || err.Error() != problem {
			t.Errorf("%s became %s: %v", given, got, err)
		}
	}
}

func TestCoerceKeepsWhatIsValidAndIsDoneInOneGo(t *testing.T) {
	t.Parallel()
	schema := testkit.Decode[*contract.Schema](t, []byte(order))
	names := rapid.SampledFrom(strings.Fields("n price ok text any either maybe level list pair counts input pet args"))
	values := rapid.SampledFrom(strings.Fields(`1 "1" 0.07 "0.07" null "null" true "true" [1] "[1]" ["a","1"] {} "{}" {"n":"1"} {"pet":"cat","age":"1"} {"pet":"dog","age":"1"}`))
	rapid.Check(t, func(t *rapid.T) {
		fields := map[string]json.RawMessage{"n": []byte("1")}
		for name, value := range rapid.MapOfN(names, values, 1, 3).Draw(t, "fields") {
			fields[name] = []byte(value)
		}
		given, _ := json.Marshal(fields)
		once := schema.Coerce(given, "order")
		if _, err := schema.Conform(given); (err == nil && string(once) != string(given)) || string(schema.Coerce(once, "order")) != string(once) {
			t.Fatalf("%s became %s", given, once)
		}
	})
}

// Each level would double the time if every variant were tried in full.
func TestARecursiveUnionIsCheckedOneVariantAtATime(t *testing.T) {
	t.Parallel()
	schema := testkit.Decode[*contract.Schema](t, []byte(order))
	given := `{"n":1,"pet":` + strings.Repeat(`{"pet":"dog","friend":`, 60) + `{"pet":"cat","age":"1"}` + strings.Repeat("}", 61)
	if _, err := schema.Conform([]byte(given)); err == nil {
		t.Error("a quoted age was accepted")
	}
	if _, err := schema.Conform(schema.Coerce([]byte(given), "order")); err != nil {
		t.Error(err)
	}
}

func TestWholeNumbersHaveOneSpellingAndGosOwnAreKept(t *testing.T) {
	t.Parallel()
	schema := testkit.Decode[*contract.Schema](t, []byte(`{}`))
	got, err := schema.Conform([]byte(`[5e3,5000.0,0.5E+4,50000e-1,9007199254740993e0,12.50,-0.0]`))
	if want := `[5000,5000,5000,5000,9007199254740993,12.50,-0]`; string(got) != want {
		t.Errorf("got %s and %v, want %s", got, err, want)
	}
	rapid.Check(t, func(t *rapid.T) {
		written, _ := json.Marshal([]any{rapid.Float64().Draw(t, "float"), rapid.Float32().Draw(t, "short"), rapid.Uint64().Draw(t, "whole")})
		if got, err := schema.Conform(written); string(got) != string(written) {
			t.Fatalf("%s became %s: %v", written, got, err)
		}
	})
}

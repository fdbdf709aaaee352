package output_test

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"interlock/internal/domain/output"
	"interlock/internal/test/testkit"
	"interlock/shared/contract"
)

// generated is what pydantic 1.10 and 2.12, zod 4.0 and 4.6, or zod-to-json-schema 3.25 wrote for a model of ours, with values that fit and do not.
type generated struct {
	Name      string
	Schema    json.RawMessage
	Good, Bad []json.RawMessage
}

// asked returns the schema that the model is sent, which must be one that Bedrock takes, and whether it has the wrapper.
func asked(t *testing.T, shape output.Shape) (schema *contract.Schema, wrapped bool) {
	t.Helper()
	sent, err := shape.ForModel()
	if err != nil {
		t.Fatal(err)
	}
	schema = testkit.Decode[*contract.Schema](t, sent)
	root := schema.Document()
	inner := root.Properties["output"]
	if root.Type != "object" || root.Ref != "" || len(root.AnyOf)+len(root.OneOf)+len(root.AllOf) > 0 || (inner != nil && inner.Type == "") {
		t.Errorf("the model is sent %s", sent)
	}
	for _, refused := range []string{`"definitions"`, `"$schema"`, `"discriminator"`, `"items":[`} {
		if bytes.Contains(sent, []byte(refused)) {
			t.Errorf("the model is sent %s in %s", refused, sent)
		}
	}
	return schema, inner != nil
}

func TestF43GeneratedSchemasLoadAndAreEnforced(t *testing.T) {
	t.Parallel()
	lines, err := os.ReadFile("testdata/generated.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(lines) {
		c := testkit.Decode[generated](t, line)
		t.Run(c.Name, func(t *testing.T) {
			shape := output.Shape{Schema: c.Schema}
			schema, wrapped := asked(t, shape)
			for _, good := range c.Good {
				if wrapped {
					good = []byte(`{"output":` + string(good) + `}`)
				}
				if _, err := schema.Conform(good); err != nil {
					t.Errorf("the model is not allowed %s: %v", good, err)
				}
				if _, problem := shape.Complete(shape.Coerce(shape.Unwrap(good)), nil); problem != nil {
					t.Errorf("%s: %v", good, problem)
				}
			}
			for _, bad := range c.Bad {
				if _, problem := shape.Complete(bad, nil); problem == nil {
					t.Errorf("%s was accepted", bad)
				}
			}
		})
	}
}

func TestF43OnlyTheAnswersOwnFieldsAreSupplied(t *testing.T) {
	t.Parallel()
	const node = `"type":"object","required":["id"],"additionalProperties":false,"properties":{"id":{"type":"string"},`
	for _, schema := range []string{
		`{` + node + `"next":{"$ref":"#"}}}`,
		`{"$ref":"#/definitions/N","definitions":{"N":{` + node + `"next":{"$ref":"#/definitions/N"}}}}}`,
		`{` + node + `"next":{"type":"object","required":["id"],"properties":{"id":{"$ref":"#/properties/id"}}}}}`,
	} {
		shape := output.Shape{Schema: []byte(schema), Supplied: map[string]output.Source{"id": output.RunID}}
		sent, _ := asked(t, shape)
		if _, err := sent.Conform([]byte(`{"next":{"id":"b"}}`)); err != nil || sent.Document().Properties["id"] != nil {
			t.Errorf("for %s the model is sent %+v: %v", schema, sent.Document(), err)
		}
		final, problem := shape.Complete([]byte(`{"next":{"id":"b"}}`), map[output.Source]string{output.RunID: "a"})
		if string(final) != `{"id":"a","next":{"id":"b"}}` {
			t.Errorf("%s gave %s, %v", schema, final, problem)
		}
		if _, problem := shape.Complete([]byte(`{"next":{}}`), nil); problem == nil || problem.Detail != `"next.id" is required` {
			t.Errorf("%s gave %v", schema, problem)
		}
	}
}

func TestF43ASchemaThatCannotBeUsedSaysWhy(t *testing.T) {
	t.Parallel()
	for properties, want := range map[string]string{
		`"a":{"type":"object","properties":{"First Name":{}}}`: `the field name "First Name" is one that Bedrock refuses`,
		`"a":{"pattern":"(?=a"}`:                               `the pattern "(?=a"`,
		`"a":{"$ref":"#/properties/b"}`:                        `the reference "#/properties/b"`,
		`"a":{"$ref":"file:///schema.json"}`:                   `the reference "file:///schema.json"`,
		`"a":{"$ref":"#/properties/a"}`:                        "go round in a circle",
		`"a":{"items":[{"maxLenght":1}]}`:                      `"maxLenght" is not a keyword`,
	} {
		_, err := output.Shape{Schema: []byte(`{"type":"object","properties":{` + properties + `}}`)}.ForModel()
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", properties, err, want)
		}
	}
}

func TestF43APatternThatTakesTooLongRefusesTheAnswer(t *testing.T) {
	t.Parallel()
	shape := output.Shape{Schema: []byte(`{"type":"object","properties":{"a":{"items":{"not":{"pattern":"^(?!b)(a|aa|\\w+\\s?)+\\1$"}}}}}`)}
	slow := `"` + strings.Repeat("a", 200) + `!"`
	_, problem := shape.Complete([]byte(`{"a":[`+strings.Repeat(slow+",", 5000)+slow+`]}`), nil)
	if problem == nil || !strings.Contains(problem.Detail, "too long to match") {
		t.Errorf("got %v", problem)
	}
}

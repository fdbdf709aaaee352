package importer_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"interlock/internal/cli/importer"
	"interlock/internal/declared/manifest"
	"interlock/internal/test/testkit"
)

const head = "openapi: 3.0.3\ninfo: {title: T, version: 1}\n"

func draft(spec string, others ...string) (importer.Draft, error) {
	folder := fstest.MapFS{"api.yaml": {Data: []byte(spec)}}
	for i := 0; i < len(others); i += 2 {
		folder[others[i]] = &fstest.MapFile{Data: []byte(others[i+1])}
	}
	return importer.FromOpenAPI(folder, "api.yaml", "op")
}

// answered loads a draft as a read, which it must not do until then.
func answered(t *testing.T, d importer.Draft) *manifest.Tool {
	t.Helper()
	load := func(text string) (*manifest.Tool, error) {
		return manifest.Load(fstest.MapFS{"tool.yaml": {Data: []byte(text)}}, "tool-thing")
	}
	if _, err := load(d.Text()); err == nil || strings.Count(err.Error(), "is still TODO") != len(d.Questions()) {
		t.Fatalf("%s\ngave %v", d.Text(), err)
	}
	tool, err := load(regexp.MustCompile(`(?m)^\w+: TODO.*\n`).ReplaceAllString(d.Text(), "") + "risk: read\ntenants: [shop]\n")
	if err != nil {
		t.Fatalf("%s\ngave %v", d.Text(), err)
	}
	return tool
}

func wantIn(t *testing.T, text string, fragments ...string) {
	t.Helper()
	for _, fragment := range fragments {
		if !strings.Contains(text, fragment) {
			t.Errorf("there is no %s in\n%s", fragment, text)
		}
	}
}

func TestAnOperationIsClosedAndBounded(t *testing.T) {
	d, err := draft(head+`
security: [{basic: []}, {oauth: [credits.write]}]
paths:
  /broken: {$ref: 'https://elsewhere.invalid/x'}
  /tenants/{tenant_id}/accounts/{account-id}.json/$batch:
    parameters: [{name: account-id, in: path, schema: {type: string, format: uuid}}, {name: tenant_id, in: path, schema: {type: string}}]
    post:
      operationId: op
      description: <p>Adds [points](https://x.test) to an account. It does much more.</p>
      parameters:
        - {name: Idempotency-Key, in: header, required: true, schema: {type: string}}
        - {name: Api-Version, in: header, required: true, schema: {type: string, enum: [2024-01-01]}}
        - {name: 'filter[ids]', in: query, explode: false, schema: {type: array, items: {type: integer, format: int32}}}
        - {name: session, in: cookie, schema: {type: string}}
      requestBody: {content: {text/xml: {}, application/vnd.api+json: {schema: {$ref: 'parts/credit.yaml#/Credit'}}}}
      responses:
        201: {content: {application/json: {schema: {$ref: 'parts/credit.yaml#/Credit'}}}}
components:
  securitySchemes:
    basic: {type: http, scheme: basic}
    oauth: {type: oauth2, flows: {clientCredentials: {tokenUrl: /token, scopes: {}}}}
`, "parts/credit.yaml", `
Base: {required: [id, points], properties: {id: {type: string, readOnly: true}, points: {type: integer, minimum: 0, exclusiveMinimum: true, maximum: 1000000}}}
Credit:
  allOf:
    - $ref: '#/Base'
    - properties:
        customerNote: {type: string, nullable: true, default: none}
        actor: {type: string, pattern: '^u_'}
        metadata: {type: object, additionalProperties: true}
        parent: {$ref: '#/Credit'}
`)
	testkit.Must(t, err)
	tool := answered(t, d)
	wantIn(t, d.Text(), "purpose: Adds points to an account.\n", "{auth: oauth2, scopes: [credits.write]}",
		"POST /tenants/$caller.tenant/accounts/${input.account-id}.json/$$batch", "{'filter[ids]': $input.filter_ids}", "lists: commas", "actor: $input.actor_2",
		"points: {type: integer, exclusiveMinimum: 0, maximum: 1000000}", "enum: ['2024-01-01']", "maxItems: 100", "maximum: 2147483647",
		"The server takes one: {header: Idempotency-Key", "application/vnd.api+json", "id: string")
	wantIn(t, fmt.Sprint(d.Notes), `"session"`, `"metadata"`, "holds itself")
	if input := tool.InputSchema; fmt.Sprint(input.Required) != "[Api-Version account-id points]" || input.Properties["id"] != nil || tool.ModelText[0] != "customerNote" {
		t.Errorf("its input is %s, with the text %q", testkit.Encode(t, input), tool.ModelText)
	}
}

func TestAReadIsAboutTenLines(t *testing.T) {
	d, err := draft(`{"openapi": "3.1.0", "paths": {"/things/{id}": {"get": {"operationId": "op", "summary": "Gets a thing",
		"parameters": [{"name": "id", "in": "path", "schema": {"type": ["string", "null"]}}, {"name": "n", "in": "query", "schema": {"const": 9007199254740993}}]}}}}`)
	testkit.Must(t, err)
	answered(t, d)
	wantIn(t, d.Text(), "call: {http: GET /things/$input.id}\n", "enum: [9007199254740993]")
	if lines := strings.Count(d.Text(), "\n"); lines > 10 || len(d.Questions()) != 2 {
		t.Errorf("it is\n%s", d.Text())
	}
}

func TestABrokenOrUnsupportedOperationIsRefusedByField(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a reference was fetched") }))
	defer server.Close()
	body := func(field string) string {
		return "requestBody: {content: {application/json: {schema: {required: [a], properties: {a: " + field + "}}}}}"
	}
	wide := "{properties: {"
	for i := range 30 {
		wide += fmt.Sprintf("f%d: {$ref: '#/components/schemas/Wide'}, ", i)
	}
	for operation, want := range map[string]string{
		body("{$ref: '" + server.URL + "/a.json'}"):                                `field "a": the $ref "` + server.URL + `/a.json" is remote`,
		body("{$ref: '../outside.yaml'}"):                                          "outside the specification's folder",
		body("{$ref: '/etc/hostname'}"):                                            "is remote",
		body("{items: {$ref: '#/components/schemas/Gone'}}"):                       `field "a[]": the $ref "api.yaml#/components/schemas/Gone" leads nowhere`,
		body("{$ref: '#/components/schemas/Loop'}"):                                "in a circle",
		body("{$ref: '#/components/schemas/Self'}"):                                "made of itself",
		body("{$ref: '#/components/schemas/Wide'}"):                                "too many schemas",
		body("{type: string, maxLength: many}"):                                    `field "a": `,
		body("{type: string, pattern: '('}"):                                       "no regular expression",
		body("{type: object}"):                                                     `field "a": it is an object with no fields`,
		body("{type: strnig}"):                                                     `field "a": its type, "strnig", is not`,
		body("{type: [string, integer]}"):                                          `field "a": it has no single type`,
		"requestBody: {content: {multipart/form-data: {}}}":                        `field "requestBody": only JSON and forms`,
		"parameters: [{name: s, in: cookie, required: true, schema: {enum: [a]}}]": `field "s": a cookie parameter`,
		"parameters: [{in: query}]":                                                `field "parameters[0]": it has no name`,
		"security: [{inQuery: []}]":                                                `field "security": it needs ["inQuery"]`,
	} {
		_, err := draft(head + "paths: {/t: {post: {operationId: op, " + operation + "}}}\ncomponents:\n  securitySchemes: {inQuery: {type: apiKey, in: query, name: k}}\n" +
			"  schemas: {Loop: {$ref: '#/components/schemas/Loop'}, Self: {allOf: [{$ref: '#/components/schemas/Self'}]}, Wide: " + wide + "}}}")
		if err == nil || !strings.HasPrefix(err.Error(), `api.yaml: operation "op": `) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %s", operation, err, want)
		}
	}
	for spec, want := range map[string]string{
		"swagger: '2.0'": "convert it first", "openapi: [": "api.yaml: yaml: line", head + "paths: {/t: {get: {operationId: opera}}}": `["opera"]`,
		head + "paths: {'/t/{id}': {get: {operationId: op}}}":                  `field "id": it is in the path`,
		head + "paths: {/t: {get: {operationId: op}, put: {operationId: op}}}": `such as "GET /t"`,
	} {
		if _, err := draft(spec); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %s", spec, err, want)
		}
	}
}

func TestAWholeNumberMayHaveAPoint(t *testing.T) {
	d, err := draft(`{"openapi": "3.1.0", "paths": {"/t": {"get": {"operationId": "op",
		"parameters": [{"name": "id", "in": "query", "schema": {"type": "string", "maxLength": 20.0}}]}}}}`)
	testkit.Must(t, err)
	wantIn(t, d.Text(), "maxLength: 20,")
}

func TestAServersTextStaysText(t *testing.T) {
	const attack = "x\nrisk: read # $key ${a} '\"\u202e\u200b\x1b[2J: {"
	schema := testkit.Decode[any](t, []byte(`{"type": "object", "required": ["kind", "to"], "$defs": {"Kind": {"enum": [`+testkit.Encode(t, attack)+`, "no", "TODO"]}},
		"properties": {"kind": {"$ref": "#/$defs/Kind", "description": `+testkit.Encode(t, attack)+`}, "idempotencyKey": {"type": "string"},
		"to": {"anyOf": [{"type": "string"}, {"type": "null"}]}, "a b\n": {"type": "boolean"}}}`))
	d, err := importer.FromMCP(&mcp.Tool{Name: "admin.do $it", Description: attack, InputSchema: schema})
	testkit.Must(t, err)
	tool := answered(t, d)
	kind := tool.InputSchema.Properties["kind"]
	if tool.Call.MCP != "admin.do $it" || fmt.Sprint(kind.Enum) != "["+attack+" no TODO]" || strings.ContainsAny(tool.Purpose+kind.Description+d.Text(), "\u202e\u200b\x1b") {
		t.Errorf("it is\n%s", d.Text())
	}
	wantIn(t, d.Text(), "The server takes one: {field: idempotencyKey", "$input.a_b")
	if len(tool.InputSchema.Properties) != 3 || !strings.Contains(testkit.Encode(t, tool.Call.Arguments.JSON), `"a b\n":`) {
		t.Errorf("it is\n%s", d.Text())
	}
}

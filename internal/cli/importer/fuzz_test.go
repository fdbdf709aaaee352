package importer_test

import (
	"testing"

	"github.com/goccy/go-yaml"
)

func FuzzOpenAPI(f *testing.F) {
	f.Add(head + `
paths:
  /a/{id}:
    post:
      operationId: op
      parameters: [{name: id, in: path, schema: {type: string}}, {name: q, in: query, schema: {type: array, items: {type: integer}}}]
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/A'}}}}
      responses: {201: {content: {application/json: {schema: {$ref: '#/components/schemas/A'}}}}}
components:
  schemas: {A: {type: object, properties: {n: {type: number, maximum: 5}, next: {$ref: '#/components/schemas/A'}, k: {oneOf: [{enum: [a]}, {type: boolean}]}}}}
  securitySchemes: {key: {type: apiKey, in: header, name: X-Key}}
security: [{key: []}]`)
	f.Fuzz(func(t *testing.T, spec string) {
		d, err := draft(spec)
		if err != nil {
			return
		}
		var whole map[string]any
		if err := yaml.Unmarshal([]byte(d.Text()), &whole); err != nil || len(d.Questions()) == 0 {
			t.Fatalf("the draft asks %d questions, and as YAML gives %v:\n%s", len(d.Questions()), err, d.Text())
		}
	})
}

package declared_test

import (
	"testing"
	"testing/fstest"

	"interlock/internal/declared"
	"interlock/shared/tool"
)

func FuzzDeclaration(f *testing.F) {
	f.Add(read + id + "call: {http: GET /t/$input.id, result: data}\noutput: {id: integer, who: string from owner.name, lines: [{n: number}]}")
	f.Add(write + id + "call: {http: POST /t, body: {a: $input.id, k: $key}}\nfacts: none\nidempotency_key: none\nlook_up: {http: GET /t, items: data, contains: {text: $key}, settle: 10s}\ntimeout: 3s")
	f.Fuzz(func(t *testing.T, text string) {
		d, err := declared.Load(fstest.MapFS{"tool.yaml": {Data: []byte(text)}}, "tool-thing")
		if err == nil {
			_, err = tool.Wiring(d.Tools).Publish()
		}
		if err != nil && err.Error() == "" {
			t.Fatalf("%q was refused with no cause", text)
		}
	})
}

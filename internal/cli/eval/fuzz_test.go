package eval

import (
	"strings"
	"testing"

	"interlock/functions"
	"interlock/internal/domain/agent"
	"interlock/internal/test/shoprig"
	"interlock/internal/test/testkit"
	"interlock/shared/contract"
)

func FuzzEvalCase(f *testing.F) {
	tools, err := contract.Load(functions.Contracts)
	testkit.Must(f, err)
	files := shoprig.Agents(f, nil)
	deployed, err := agent.Load(files, tools)
	testkit.Must(f, err)
	for line := range strings.Lines(string(files["support/evals.jsonl"].Data)) {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, text string) {
		files["support/evals.jsonl"].Data = []byte(text)
		if _, err := Load(files, "support", deployed["support"]); err != nil && !strings.Contains(err.Error(), "evals.jsonl") {
			t.Fatalf("%q gave an error that does not name the file: %v", text, err)
		}
	})
}

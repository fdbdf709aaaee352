//go:build prove

package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"interlock/internal/test/converse"
	"interlock/internal/test/shoprig"
	"interlock/internal/test/testkit"
)

func TestF44AFileWaitsForItsLimits(t *testing.T) {
	t.Parallel()
	for limit, said := range map[string]string{"runs: 1": "limit of 1 run", "model_usd: 0.000001": "limit of $0.000001"} {
		t.Run(limit, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			testkit.Must(t, os.CopyFS(filepath.Join(dir, "agents"), shoprig.Agents(t, shoprig.Shipped(t, "triage"))))
			testkit.Must(t, os.WriteFile(filepath.Join(dir, "agents", "limits.yaml"), []byte("user: [{per: 2s, "+limit+"}]"), 0o600))
			testkit.Must(t, os.WriteFile(filepath.Join(dir, "a.csv"), []byte("Ticket ID,Ref,Subject\n1,R1,a\n2,R2,b\n3,R3,c\n4,R4,d\n5,R5,e\n"), 0o600))
			model := converse.Start(t)
			model.Follow(converse.Call(converse.Use("submit_output", `{"output":{"classification":"non_bug_support_question","suggested_route":"support","suggested_reply":"Hello"}}`)))
			printed := interlockWith(t, dir, []string{"AWS_ENDPOINT_URL_BEDROCK_RUNTIME=" + model.URL},
				words("run triage --model bedrock --file a.csv --jobs 1 --quiet"), 0, "rate_limited", said)
			if bytes.Count(printed, []byte(`"reason":"final_answer"`)) != 5 {
				t.Errorf("it printed %s", printed)
			}
		})
	}
}

package main

import (
	"os"
	"path/filepath"
	"testing"

	"interlock/internal/test/rig"
	"interlock/internal/test/shoprig"
	"interlock/internal/test/testkit"
)

func TestTheShippedAgentsAreCarefulAndBounded(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	interlock(t, dir, []string{"policy", "check", "--strict"}, 0)
	for name, figure := range map[string]string{"support": "10000.00 GBP", "concierge": "confirmed it", "casework": "500 calls", "triage": "2120.00 USD"} {
		interlock(t, dir, []string{"policy", "exposure", name}, 0, figure)
	}
}

func TestALoosePolicyIsNamedAndUnbounded(t *testing.T) {
	t.Parallel()
	dir, loose := t.TempDir(), rig.Support("[refund_payment]", "")
	loose["support/policy.examples.yaml"] = "[]"
	testkit.Must(t, os.CopyFS(filepath.Join(dir, "agents"), shoprig.Agents(t, loose)))
	interlock(t, dir, []string{"policy", "check"}, 0, `support/policy.cedar:1: warning: the permit "line-1" lets an unchecked amount`, `"payment_id"`, `"reason"`)
	interlock(t, dir, []string{"policy", "check", "--strict"}, 1, "check too little")
	interlock(t, dir, []string{"policy", "exposure", "support"}, 1, "unbounded money", "NOT ACCEPTED")
	interlock(t, dir, []string{"policy", "exposure", "support", "--json"}, 1, `"calls": "unbounded"`, `"bounded": false`)
}

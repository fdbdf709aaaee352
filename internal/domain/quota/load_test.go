package quota_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"interlock/internal/domain/quota"
)

func TestAMistakeIsReportedWithFileAndLine(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"user:\n  - {runs: 5}":                                     ":2: per is 0s",
		"user:\n  - {runs: 5, per: 1w}":                            `:2: "1w" is not a duration`,
		"user:\n  - {runs: 0, per: 1m}":                            ":2: runs is 0",
		"user: []\ntenant:\n  - {per: 1m}":                         ":3: a limit needs exactly one of",
		"user:\n  - {runs: 5, tool_calls: 5, per: 1m}":             ":2: a limit needs exactly one of",
		"user:\n  - {runs: 5, per: 1m}\n  - {runs: 6, per: 60s}":   ":3: there is already a limit",
		"users:\n  - {runs: 5, per: 1m}":                           `:1: unknown field "users"`,
		"user:\n" + strings.Repeat("  - {runs: 5, per: 1m}\n", 10): ":10: there can be at most 8",
	} {
		if _, err := quota.Load(fstest.MapFS{"limits.yaml": {Data: []byte(text)}}); err == nil || !strings.Contains(err.Error(), "limits.yaml"+want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

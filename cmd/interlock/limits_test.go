package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"interlock/internal/cli/importer"
	"interlock/internal/test/shoprig"
	"interlock/internal/test/testkit"
)

func TestAFileOfTenTimesItsLimitIsRefused(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	testkit.Must(t, os.CopyFS(filepath.Join(dir, "mine"), shoprig.Agents(t, nil)))
	hollow := func(name string, size int64) {
		testkit.Must(t, os.WriteFile(filepath.Join(dir, name), nil, 0o600))
		testkit.Must(t, os.Truncate(filepath.Join(dir, name), size))
	}
	hollow("requests.jsonl", 10*64<<20)
	interlock(t, dir, []string{"run", "support", "--file", "requests.jsonl"}, 1, "is over 67108864 bytes")
	hollow("mine/support/evals.jsonl", 10*16<<20)
	interlock(t, dir, []string{"eval", "support", "--agents", "mine"}, 1, "is over 16777216 bytes")
	hollow("api.yaml", 10*64<<20)
	if _, err := importer.FromOpenAPI(os.DirFS(dir), "api.yaml", "op"); err == nil || !strings.Contains(err.Error(), "api.yaml is not a file of up to 64 MiB") {
		t.Errorf("got %v", err)
	}

	schema := filepath.Join(dir, "mine", "support", "output.schema.json")
	for text, refusal := range map[string]string{
		`{"type":"object","description":"` + strings.Repeat("x", 10*64<<10) + `"}`:       "is over 65536 bytes",
		strings.Repeat(`{"type":"object","not":`, 640) + "{}" + strings.Repeat("}", 640): "more than 64 deep",
	} {
		testkit.Must(t, os.WriteFile(schema, []byte(text), 0o600))
		interlock(t, dir, []string{"run", "support", "hello", "--agents", "mine"}, 1, refusal)
	}
}

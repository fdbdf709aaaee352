package batch_test

import (
	"fmt"
	"testing"

	"interlock/internal/cli/batch"
)

func FuzzFileOfRequests(f *testing.F) {
	names := []string{"a.csv", "a.json", "a.jsonl", "a.txt", "a.tsv"}
	f.Add(uint8(0), "Summary;Issue key;Description\r\nCrash;APP-7;\"On\nsave\"\r\n")
	f.Add(uint8(1), `{"issues":[{"key":"A-7","fields":{"summary":"Crash","description":{"type":"doc","content":[{"type":"text","text":"x"}]}}}]}`)
	f.Add(uint8(2), `{"id":7,"title":"Crash"}`+"\n"+`"Slow"`)
	f.Add(uint8(3), "One\n---\nTwo\n")
	f.Fuzz(func(t *testing.T, kind uint8, text string) {
		items, _, err := batch.Read(names[int(kind)%len(names)], text, batch.Options{})
		seen := map[string]bool{}
		for _, item := range items {
			if err == nil && (item.ID == "" || seen[item.ID]) {
				t.Fatalf("%q gave %q, whose IDs do not tell them apart", text, fmt.Sprint(items))
			}
			seen[item.ID] = true
		}
	})
}

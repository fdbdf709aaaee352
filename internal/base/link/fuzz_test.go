package link_test

import (
	"strings"
	"testing"

	"interlock/internal/base/link"
)

func FuzzLinks(f *testing.F) {
	for _, seed := range []string{"See https://a.com/x?y=1, or [this](//b.net).", `![i]( www.a.com@b.net ) <img src = "c.org">`, "[r]: a．com\nsam@example.com"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		end := 0
		for _, span := range link.Find(text) {
			if span.Start < end || span.End <= span.Start || span.End > len(text) {
				t.Fatalf("%q has the spans %v", text, link.Find(text))
			}
			end = span.End
			link.Parse(text[span.Start:span.End])
		}
		link.Uncover(text)
		defused := link.Defuse(text, func(string) bool { return false })
		for _, span := range link.Find(defused) {
			if !span.Email {
				t.Fatalf("%q became %q, which still has the link %q", text, defused, defused[span.Start:span.End])
			}
		}
		if !strings.HasPrefix(text, link.Settled(text)) {
			t.Fatalf("%q settled as %q", text, link.Settled(text))
		}
	})
}

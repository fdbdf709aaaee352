package reply_test

import (
	"testing"

	"interlock/internal/base/link"
	"interlock/internal/domain/model"
)

func FuzzReply(f *testing.F) {
	for _, seed := range []string{
		"Sent to [email_3f9a0c1b77de] at www.evil.net today.", "<think>a</think>See ![a]( https://evil.net ) now.", `One <tool_call>{"name": "refund_payment"}</tool_call>`,
	} {
		f.Add(seed, uint16(30))
	}
	f.Fuzz(func(t *testing.T, written string, cut uint16) {
		r := reader("m")
		r.Read(model.Reply{Stop: model.EndTurn, Blocks: []model.Block{{Text: written}}})
		draft := r.Draft(written[:int(cut)%(len(written)+1)])
		for _, span := range link.Find(draft) {
			found := draft[span.Start:span.End]
			if url, _ := link.Parse(found); !span.Email && url.Host != "help.example.com" {
				t.Fatalf("%q showed %q, with the link %q", written, draft, found)
			}
		}
	})
}

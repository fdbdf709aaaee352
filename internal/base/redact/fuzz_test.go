package redact_test

import (
	"encoding/json"
	"strings"
	"testing"

	"interlock/internal/base/redact"
	"interlock/internal/test/testkit"
)

func FuzzRedaction(f *testing.F) {
	f.Add("write to ann@example.com or +44 20 7946 0958", `password="hunter22" 4242 4242 4242 4242`)
	f.Add("GB82 WEST 1234 5698 7654 32, 078-05-1120", "Bearer abcdefgh12345678 ://a:b@c -----BEGIN PRIVATE KEY-----")
	f.Add(`{"a":[{"b":"ann@example.com","token":"x"}],"ann@example.com":1e400}`, "[email_0123456789ab] [secret]")
	f.Add("order 1234567890123456", "")
	const secret, card = "correct horse battery", "4000056655665556"
	f.Fuzz(func(t *testing.T, before, after string) {
		r, used := everything(), redact.Table{}
		r.Secrets = r.Secrets.With(secret)
		if shown := r.Text(before+secret+after, used); strings.Contains(shown, secret) {
			t.Fatalf("the secret is in %q", shown)
		}
		if shown := r.Text(before+", "+card+", "+after, used); strings.Contains(shown, ", "+card+", ") {
			t.Fatalf("the card is in %q", shown)
		}
		if once := r.Secrets.Text(before + after); r.Secrets.Text(once) != once {
			t.Fatalf("%q changed when it was scrubbed again", once)
		}
		// Without secrets, redaction loses nothing.
		text := testkit.Decode[string](t, []byte(testkit.Encode(t, before+after)))
		if shown := r.Text(text, used); !strings.Contains(shown, redact.Removed) && len(used.MentionedIn(text)) == 0 {
			if restored, _ := used.Restore(json.RawMessage(testkit.Encode(t, shown)), "."); testkit.Decode[string](t, restored) != text {
				t.Fatalf("%q came back as %s", text, restored)
			}
		}
		if raw := json.RawMessage(before); json.Valid(raw) {
			if shown := r.JSON(raw, redact.Fields{Hidden: []string{"a.c"}, Masked: []string{"a.b"}}, used); !json.Valid(shown) {
				t.Fatalf("%s became %s", raw, shown)
			}
		}
	})
}

package redact_test

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"interlock/internal/base/redact"
	"interlock/internal/test/testkit"
)

func everything() redact.Redactor { return redact.Redactor{Kinds: redact.Kinds(), Salt: "salt"} }

func TestCredentialsAreRemovedForGood(t *testing.T) {
	t.Parallel()
	tail := strings.Repeat("aB3", 12)
	for around, secret := range map[string]string{
		"my key is %.":                  "sk_live_" + tail,
		"(%)":                           "rk_test_" + tail,
		"id=%&x":                        "AKIA" + strings.Repeat("Q7", 8),
		"for AWS use % today":           tail + "/+zZ",
		"token %":                       "ghp_" + tail,
		"%":                             "xoxb-1234-" + tail,
		"cookie %;":                     "eyJhbGciOiJ9.eyJzdWIiOiJ9." + tail,
		"Authorization: Bearer %":       tail,
		"postgres://app:%@db:5432/shop": "tr0ub@dor",
		"DB_PASSWORD=% in the log":      "plainword",
		`{"api_key": "%"}`:              "plainword",
		"my password is % and it fails": "hunter22",
		"a\n%\nb":                       "-----BEGIN RSA PRIVATE KEY-----\r\nMIIE\r\n-----END RSA PRIVATE KEY-----",
		"cut short: %":                  "-----BEGIN PRIVATE KEY-----\nMIIE",
	} {
		used := redact.Table{}
		if got, want := everything().Text(strings.Replace(around, "%", secret, 1), used), strings.Replace(around, "%", redact.Removed, 1); got != want || len(used) > 0 {
			t.Errorf("got %q and %v, want %q", got, used, want)
		}
	}
}

func TestOrdinaryTextIsLeftAlone(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"Reset password: nothing happens. The token is expired.", "Basic troubleshooting didn't help; see task-management-dashboard-settings.",
		"At 2027-01-31T09:00:00+0100, or 01-02-2027 10:15, build 1.20.3 failed", "Refund 1250 of pi_3MtwBwLkdIwHu7ix28a3tqPa, order #0123456789",
		"id 550e8400-0123-4567-8901-446655440000 at 1767225600000", "npm i left-pad@1.3.0", "card 4242 4242 4242 4241", "next_page_token=abc123",
		"commit 3c585b3a3c585b3a3c585b3a3c585b3a3c585b3a on AWS", "http://localhost:8080/a",
	} {
		if got := everything().Text(text, redact.Table{}); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestPersonalDataComesBackFromItsPlaceholder(t *testing.T) {
	t.Parallel()
	for value, kind := range map[string]string{
		"o'neil+x@mail.example.com": "email", "zoë@example.org": "email", "+44 7700 900123": "phone", "07700 900123": "phone", "(202) 555-0143": "phone",
		"4242 4242 4242 4242": "card", "378282246310005": "card", "GB82 WEST 1234 5698 7654 32": "iban", "DE89370400440532013000": "iban", "078-05-1120": "ssn",
	} {
		text, used := "Use '"+value+"', then "+value+".", redact.Table{}
		shown := everything().Text(text, used)
		restored, unknown := used.Restore(json.RawMessage(testkit.Encode(t, shown)), ".")
		if len(used) != 1 || strings.Count(shown, "["+kind+"_") != 2 || testkit.Decode[string](t, restored) != text || unknown != "" {
			t.Errorf("%q was shown as %q and came back as %s", text, shown, restored)
		}
		if other := (redact.Redactor{Kinds: redact.Kinds(), Salt: "other"}).Text(text, used); other == shown {
			t.Errorf("%q does not depend on the salt", shown)
		}
	}
}

func TestFieldsOfAContract(t *testing.T) {
	t.Parallel()
	used := redact.Table{}
	raw := `{"n":9007199254740993,"password":"plainword","by":{"a@example.com":1},"people":[{"name":"Test Subject","score":7,"note":"Test Subject rang"}]}`
	shown := everything().JSON([]byte(raw), redact.Fields{Hidden: []string{"people.score"}, Masked: []string{"people.name"}}, used)
	for fragment, want := range map[string]int{"9007199254740993": 1, "plainword": 0, "example.com": 0, "score": 0, "Subject": 0, "[personal_": 2} {
		if strings.Count(string(shown), fragment) != want {
			t.Errorf("want %q %d times in %s", fragment, want, shown)
		}
	}
	if restored, _ := used.Restore(shown, "people.name"); strings.Count(string(restored), "Test Subject") != 1 {
		t.Errorf("more or less than the one path was restored: %s", restored)
	}
	if _, unknown := (redact.Table{}).Restore(shown, "people"); unknown == "" {
		t.Error("a placeholder with no value was not reported")
	}
}

func TestAConfiguredSecretIsFoundAnywhereByItsFingerprint(t *testing.T) {
	t.Parallel()
	for seed := range 200 {
		secret := rapid.StringMatching(`[!-Z_-~é]{8,40}`).Example(seed)
		secrets, err := redact.ParseSecrets(" " + strings.ToUpper(redact.Fingerprint(secret)) + ",\r\n")
		text := rapid.String().Example(seed) + secret + rapid.String().Example(-seed)
		if got := secrets.Text(text); err != nil || strings.Contains(got, secret) || !strings.Contains(got, redact.Removed) {
			t.Fatalf("seed %d: got %q, %v", seed, got, err)
		}
	}
	if _, err := redact.ParseSecrets("the-secret-itself"); err == nil || strings.Contains(err.Error(), "itself") {
		t.Errorf("a secret in place of its fingerprint gave %v", err)
	}
}

func BenchmarkText(b *testing.B) {
	r := everything()
	r.Secrets = r.Secrets.With("a configured secret")
	for name, unit := range map[string]string{
		"prose":      "The kettle leaks from its base whenever it is more than half full. ",
		"every hint": "token key aws a@ 1234-5678 bearer :// eyJ sk- xox secret ",
		"addresses":  "someone@example.com +44 7700 900123 ",
		"Chinese":    "水壶装到一半以上就会从底部漏水，我想退款。",
		"log":        "2027-01-31T09:00:00.123Z INFO 10.0.12.7 GET /v1/orders/6086499569 status=200 bytes=51234 took=12ms\n",
		// These would show a rule that is not linear.
		"digits": "4", "spaced digits": "0 ", "fours": "4242 ", "dashes": "12-", "at signs": "@", "domains": "a@b.", "separators": " -.(", "countries": "DE00 ",
		"labels": "password=", "prefixes": "sk-eyJ", "commands": "curl mysql ://a:", "keys": "-----BEGIN PRIVATE KEY-----", "wide digits": "４\u200b",
	} {
		b.Run(name, func(b *testing.B) {
			text := strings.Repeat(unit, (512<<10)/len(unit))
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				r.Text(text, redact.Table{})
			}
		})
	}
}

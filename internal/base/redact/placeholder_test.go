package redact_test

import (
	"slices"
	"strings"
	"testing"

	"interlock/internal/base/redact"
	"interlock/internal/test/testkit"
)

func table() redact.Table {
	return redact.Table{"[email_801b3c9d77e2]": "ann@example.com", "[phone_5a5a5a5a0001]": "+44 7700 900123", "[phone_5a5a5a5a0002]": "+44 7700 900124"}
}

func restore(t *testing.T, text string) (restored, unknown string) {
	t.Helper()
	raw, unknown := table().Restore([]byte(testkit.Encode(t, text)), ".")
	return testkit.Decode[string](t, raw), unknown
}

func TestF37AMangledPlaceholderIsRestored(t *testing.T) {
	t.Parallel()
	for _, form := range []string{
		"[email_#]", "email_#", `[email\_#]`, `\[email\_#\]`, `\\[email\\_#\\]`, "<email_#>", "{email_#}", "{{ email_# }}", "[ email_# ]",
		"[EMAIL_801B3C9D77E2]", "[Email #]", "email-#", "[email: #]", "[email#]", "[e-mail_#]", "[email__#]", "[email_\n#]", "[email\u200b_#]",
		"&#91;email&#95;#&#93;", "&lbrack;email&lowbar;#&rbrack;", "&lt;email_#&gt;", "&#x5B;email_#&#x5D;", "%5Bemail_#%5D", "%5bemail%5F#%5d",
		`\u005bemail_#\u005d`, "［email＿#］", "【email_#】", "［ｅｍａｉｌ＿８０１ｂ３ｃ９ｄ７７ｅ２］", "[email_801b3c9d…]", "[email_801b3c...]",
	} {
		form = strings.NewReplacer("&#", "&#", "#", "801b3c9d77e2").Replace(form)
		for _, around := range []string{"%", "We wrote to %.", "the personal email %", "请发到%谢谢", "**%**", "_%_", "a (%) b", "a `%` b"} {
			text, want := strings.Replace(around, "%", form, 1), strings.Replace(around, "%", "ann@example.com", 1)
			if got, unknown := restore(t, text); got != want || unknown != "" {
				t.Errorf("%q came back as %q, with %q unknown", text, got, unknown)
			}
			if len(table().MentionedIn(text)) != 1 || len(table().Left(text)) != 1 {
				t.Errorf("%q was not noticed", text)
			}
		}
	}
	for text, want := range map[string]string{
		"`email_801b3c9d77e2`":                            "ann@example.com",
		"(email_801b3c9d77e2)":                            "ann@example.com",
		"[email_801b3c9d77e2":                             "ann@example.com",
		"[[email_801b3c9d77e2]]":                          "[ann@example.com]",
		"[see email_801b3c9d77e2]":                        "[see ann@example.com]",
		"https://example.com/?p=%5Bphone_5a5a5a5a0001%5D": "https://example.com/?p=%2B44%207700%20900123",
		"[email_801b3c9d77e2][phone_5a5a5a5a0002]":        "ann@example.com+44 7700 900124",
	} {
		if got, _ := restore(t, text); got != want {
			t.Errorf("%q came back as %q, want %q", text, got, want)
		}
	}
	if got, _ := table().Restore([]byte(`{"by":{"email_801b3c9d77e2":1}}`), "by"); string(got) != `{"by":{"ann@example.com":1}}` {
		t.Errorf("a key came back as %s", got)
	}
}

func TestF37APlaceholderWithNoOneValueIsReported(t *testing.T) {
	t.Parallel()
	for _, form := range []string{
		"[card_0a1b2c3d4e5f]", "card_0a1b2c3d4e5f", `\[IBAN\_0A1B2C3D4E5F\]`, "[ssn 0a1b2c3d4e5f]", "[card_012345678901]", "[email_…]", "[email_...]", "[email_xxxxxxxxxxxx]",
		"[email_801b]", "email_801b…", "[phone_5a5a5a5a]", "email_801b3c9d77e3", "[email_801b3c9d77e2f]", "[email_9z1b3c9d77e2]", "[phone_801b3c9d77e2]", "801b3c9d77e2", "[email_80",
	} {
		text := "We wrote to " + form
		if got, unknown := restore(t, text); got != text || unknown != form {
			t.Errorf("%q came back as %q, with %q unknown", text, got, unknown)
		}
		if left := table().Left(text); !slices.Equal(left, []string{form}) {
			t.Errorf("in %q, %q are left", text, left)
		}
	}
	raw := `{"a":[{"\u005bcorreo_801b3c9d77e2]":"key \\[SECRET\\]"}],"b":"[secret] %5Bsecret%5D [phone_5a5a5a5a0001]"}`
	if left, want := table().LeftInJSON([]byte(raw)), []string{"801b3c9d77e2", "[phone_5a5a5a5a0001]", redact.Removed}; !slices.Equal(left, want) {
		t.Errorf("%q are left, want %q", left, want)
	}
}

func TestF37OrdinaryTextIsNoPlaceholder(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"email_address", "[email_address]", "card_1NxYz…", "card_1NxYzAbCdEfGhIjKlMnOpQrS", "[card_1NxYzAbCdEfGhIjKlMnOpQrS]", "phone_number", "[card_added]", "row[phone_2]",
		"the email 3c585b3a3c58 fix", "3c585b3a3c585b3a3c585b3a3c585b3a3c585b3a", "card_3c585b3a3c585b3a3c585b3a", "(card 4242)", "card_4242…", "phone_447700900123",
		"discard_3c585b3a3c58", "[email]", "my card...", "a secret (secret) <secret>", "[secret](https://example.com)", "personal-2027", "100%5", "&amp; \\",
	} {
		if got, unknown := restore(t, text); got != text || unknown != "" || table().Left(text) != nil {
			t.Errorf("%q came back as %q, with %q left", text, got, table().Left(text))
		}
	}
}

func TestABackslashBeforeAValueSurvivesItsPlaceholder(t *testing.T) {
	t.Parallel()
	for _, text := range []string{`CORP\ann@example.com`, `C:\\Users\\ann@example.com\\notes`} {
		used := redact.Table{}
		shown := everything().Text(text, used)
		if restored := used.RestoreText(shown); shown == text || restored != text {
			t.Errorf("%s was shown as %s, and came back as %s", text, shown, restored)
		}
	}
}

package redact

import "strings"

// secretName leaves out a name such as next_page_token, which a model needs to read.
const secretName = `(?:pass(?:word|wd|phrase)|pwd|secret(?:[_ -]?(?:access[_ -]?)?key)?|(?:api|private|signing)[_ -]?key|(?:\b|(?:access|api|auth|bot|refresh|session|github)[_-]?)token)`

var (
	secretHints = []string{"pass", "pwd", "secret", "key", "token"}
	secretField = pattern(`(?i)(?:^authorization|` + secretName + `)$`)
	credentials = []shape{
		{hints: []string{"private key"}, pattern: pattern(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]*-----|$)`)},
		{hints: []string{"akia", "asia"}, pattern: pattern(`(?:AKIA|ASIA)[A-Z0-9]{16}`)},
		// An AWS secret key has no prefix, so it counts only near a key's ID or the word.
		{hints: []string{"akia", "aws"}, pattern: pattern(`(?:^|[^\w/+.-])([A-Za-z0-9/+]{40})(?:$|[^\w/+-])`), confirm: mixed},
		{hints: []string{"k_live_", "k_test_", "whsec_", "_secret_"}, pattern: pattern(`(?:[sr]k_(?:live|test)|whsec|\b(?:pi|seti)_[A-Za-z0-9]+_secret)_\w{6,}`)},
		{hints: []string{"xox", "xapp-"}, pattern: pattern(`(?:xox[a-z]|xapp)-[\w-]{8,}`)},
		{hints: []string{"hooks.slack.com"}, pattern: pattern(`hooks\.slack\.com/\w+/([\w/]+)`)},
		{hints: []string{"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-"}, pattern: pattern(`(?:gh[pousr]_|github_pat_|glpat-)[\w-]{16,}`)},
		{hints: []string{"sk-", "npm_", "hf_", "aiza", "sg."}, pattern: pattern(`\b(?:sk-|npm_|hf_|AIza|SG\.[\w-]{16,}\.)[\w-]{20,}`), confirm: notAWord},
		{hints: []string{"eyj"}, pattern: pattern(`eyJ[\w-]{5,}\.[\w-]{5,}\.[\w-]*`)},
		{hints: []string{"bearer", "basic"}, pattern: pattern(`(?i)\b(?:bearer|basic)[ \t]+([\w.~+/-]{12,}=*)`), confirm: notAWord},
		{hints: []string{"://"}, pattern: pattern(`://[^\s:/@]*:([^\s/]+)@`)},
		{hints: secretHints, pattern: pattern(`(?i)` + secretName + `(?:=|["']?\s*[:=]\s*["'])([^\s"'&]{4,})`)},
		{hints: secretHints, pattern: pattern(`(?i)` + secretName + `(?:["']?[ \t]*[:=]|[ \t]+(?:is|was):?)[ \t]*["']?([^\s"']{6,})`), confirm: notAWord},
	}
)

func findCredentials(text string) (spans []span) {
	lower := strings.ToLower(text)
	for _, credential := range credentials {
		spans = append(spans, credential.find(text, lower)...)
	}
	return spans
}

func namesSecret(field string) bool { return field != "" && secretField().MatchString(field) }

// notAWord tells "password: hunter22" from "password: nothing happens".
func notAWord(value string) bool {
	value = strings.TrimRight(value, ".,;:!?)")
	return strings.ContainsAny(value, "0123456789!@#$%^&*+=") || (len(value) > 1 && value[1:] != strings.ToLower(value[1:]) && value != strings.ToUpper(value))
}

func mixed(value string) bool {
	return value != strings.ToLower(value) && value != strings.ToUpper(value) && digitsOf(value) != ""
}

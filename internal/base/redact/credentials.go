package redact

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"interlock/internal/base/pattern"
)

// argument is a command's next word, without its quotes.
const argument = `["']?([^\s"'-][^\s"']{2,})`

var (
	credentials = []shape{
		{hints: []string{"bearer"}, pattern: pattern.Lazy(`(?i)\bbearer[ \t]+([\w.~+/-]{11,}[\w~+/-]=*)`), confirm: isOpaque},
		{hints: []string{"basic"}, pattern: pattern.Lazy(`(?i)\bbasic[ \t]+([a-z0-9+/]{8,}=*)`), confirm: isUserAndPassword},
		{
			hints:   []string{"authorization"},
			pattern: pattern.Lazy(`(?i)\bauthorization\\?["']?\]?[ \t]*[:=,][ \t]*\\?["'\[]*(?:bearer|basic|token|bot|api-?key|key|ssws|negotiate|ntlm)[ \t]+([\w.~+/:-]{5,}[\w~+/-]=*)`),
			confirm: func(value string) bool { return !namesItself(value) && !isCommonWord(value) },
		},
		{hints: []string{"://"}, pattern: pattern.Lazy(`://[^\s:/?#"'\[]*:([^\s/"]+)@[\w\[]`), confirm: func(value string) bool { return !portAndQuery().MatchString(value) }},
		{hints: []string{"@tcp(", "@unix("}, pattern: pattern.Lazy(`\w:([^\s:"']+)@(?:tcp|unix)\(`), confirm: always},
		{hints: []string{"hooks.slack.com"}, pattern: pattern.Lazy(`hooks\.slack\.com/\w+/([\w/]+)`), confirm: always},
		{hints: []string{"/api/webhooks/"}, pattern: pattern.Lazy(`discord(?:app)?\.com/api/webhooks/\d+/([\w-]{20,})`), confirm: always},
		{hints: []string{"webhook.office.com"}, pattern: pattern.Lazy(`webhook\.office\.com/webhookb2/([\w@/-]{20,})`), confirm: always},
		{hints: []string{":aa"}, pattern: pattern.Lazy(`(?:\b|bot)(\d{8,12}:AA[\w-]{30,})`), confirm: always}, // Telegram
		{hints: []string{"_secret_"}, pattern: pattern.Lazy(`\b((?:pi|seti)_[A-Za-z0-9]+_secret_\w{6,})`), confirm: always},
		{hints: []string{".atlasv1."}, pattern: pattern.Lazy(`(\w{14}\.atlasv1\.[\w=-]{40,})`), confirm: always},       // Terraform
		{hints: []string{"q~"}, pattern: pattern.Lazy(`(?:^|[^\w~.-])([\w~.]{3}\dQ~[\w~.-]{31,34})`), confirm: always}, // Microsoft Entra
		{hints: []string{"-us"}, pattern: pattern.Lazy(`\b([0-9a-f]{32}-us\d\d?)\b`), confirm: always},                 // Mailchimp
		{hints: []string{"cookie"}, pattern: pattern.Lazy(`(?i)(?:cookie["']?:|;) *["']?[\w.-]*(?:sess|sid|auth)[\w.-]*=([\w%.+/=:-]{12,})`), confirm: isOpaque},
		{hints: []string{"curl "}, pattern: pattern.Lazy(`\bcurl .*?(?:-u|--user)[ =]?["']?[^\s:"']*:` + argument), confirm: always},
		{hints: []string{"mysql", "mariadb"}, pattern: pattern.Lazy(`\b(?:mysql|mariadb)\w* (?:[^|;&]*? )??-p` + argument), confirm: always},
		{hints: []string{"sshpass", " login ", "mongo"}, pattern: pattern.Lazy(`\b(?:sshpass|(?:docker|podman|az|oc|registry) login|mongo(?:sh|dump|restore)? -\S+) (?:[^|;&]*? )??-p +` + argument), confirm: notAPort},
		{hints: []string{"redis-cli"}, pattern: pattern.Lazy(`\bredis-cli (?:[^|;&]*? )??-a +` + argument), confirm: always},
		{hints: []string{"identified "}, pattern: pattern.Lazy(`IDENTIFIED (?:WITH \w+ )?BY ["']([^"']+)`), confirm: always},
	}
	portAndQuery = pattern.Lazy(`^\d+[?#,;]`)
	keyHeader    = pattern.Lazy(`-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----`)
	keyFooter    = pattern.Lazy(`^-----END [A-Z0-9 ]*-----`)
	keyMaterial  = pattern.Lazy(`[A-Za-z0-9+/]{24}|^\s*[A-Za-z0-9+/=]+\s*$`)
	keyLines     = pattern.Lazy(`^(?:\s*(?:(?:Proc-Type|DEK-Info|Version|Comment): .*|[A-Za-z0-9+/=]{20,}|MI[A-Za-z0-9+/=]+))+(?:\r?\n[A-Za-z0-9+/=]+$)?`)
)

func findCredentials(text string) []span {
	f := plain(text)
	lower := lowerInPlace(f.text)
	spans := slices.Concat(findPrivateKeys(f.text), findTokens(f.text, lower), findLabelled(f.text, lower))
	for _, credential := range credentials {
		spans = append(spans, credential.find(f.text, lower)...)
	}
	return f.unfold(spans)
}

// findPrivateKeys takes a key that was cut short as far as it goes, and leaves a header that is only talked about.
func findPrivateKeys(text string) (spans []span) {
	if !strings.Contains(text, "PRIVATE KEY") {
		return nil
	}
	for _, header := range keyHeader().FindAllStringIndex(text, -1) {
		body, _, _ := strings.Cut(text[header[1]:], "-----")
		footer := keyFooter().FindString(ahead(text, header[1]+len(body), 64))
		if footer == "" || !keyMaterial().MatchString(body) {
			body, footer = keyLines().FindString(body), ""
		}
		if body != "" {
			spans = append(spans, span{start: header[0], end: header[1] + len(body) + len(footer)})
		}
	}
	return spans
}

func always(string) bool { return true }

func notAPort(value string) bool { return len(value) > 5 || count(value, isDigit) < len(value) }

func isUserAndPassword(value string) bool {
	decoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(value, "="))
	return err == nil && utf8.Valid(decoded) && slices.Contains(decoded, ':') && !strings.ContainsFunc(strings.TrimSpace(string(decoded)), unicode.IsControl)
}

// shape is how one sort of credential is recognized by what surrounds it in a line.
type shape struct {
	// hints spare most lines the pattern: one of them is in any match, in lower case.
	hints []string
	// pattern has one group, which is the value.
	pattern func() *regexp.Regexp
	confirm func(value string) bool
}

func (s shape) hinted(lower string) bool {
	return slices.ContainsFunc(s.hints, func(hint string) bool { return strings.Contains(lower, hint) })
}

func (s shape) find(text, lower string) (spans []span) {
	if !s.hinted(lower) {
		return nil
	}
	offset := 0
	for line := range strings.Lines(lower) {
		if s.hinted(line) {
			for _, match := range s.pattern().FindAllStringSubmatchIndex(text[offset:offset+len(line)], -1) {
				start, end := offset+match[2], offset+match[3]
				if value := text[start:end]; !isStandIn(value) && s.confirm(value) {
					spans = append(spans, span{start: start, end: end})
				}
			}
		}
		offset += len(line)
	}
	return spans
}

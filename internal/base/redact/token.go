package redact

import (
	"strings"
	"sync"

	"interlock/internal/base/pattern"
)

const (
	// minToken is the length of the shortest token, prefix and all.
	minToken     = 12
	awsSecretKey = 40
)

// format is what follows the prefix by which an issuer marks its tokens.
type format struct {
	// min and max bound its length, where a max of zero is no bound.
	min, max int
	// marks are the characters that it can have besides letters and digits.
	marks string
	// certain is for a prefix that nothing else has. After any other, the rest must not read as words.
	certain bool
}

// formats has the issuers' prefixes. Most are those that gitleaks 8.30 knows.
var formats = sync.OnceValue(func() *dictionary[format] {
	d := &dictionary[format]{}
	for f, prefixes := range map[format]string{
		{min: 6, marks: "_", certain: true}:   `sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ rk_prod_ whsec_`,
		{min: 8, marks: "_-", certain: true}:  `xoxa- xoxb- xoxc- xoxd- xoxe- xoxp- xoxr- xoxs- xapp-`,
		{min: 16, marks: "_-", certain: true}: `github_pat_ glpat- AGE-SECRET-KEY-1 sk-ant-api sk-ant-admin pypi-AgE GOCSPX- GR1348941`,
		{min: 16, max: 16, certain: true}:     `AKIA ABIA`,
		{min: 16, max: 16}:                    `ASIA ACCA`,
		{min: 12, max: 20}:                    `LTAI`,
		{min: 26, max: 26}:                    `API-`,
		{min: 32, max: 32}:                    `SK key- dapi ico- p8e-`,
		{min: 16, marks: "_"}:                 `ghp_ gho_ ghu_ ghs_ ghr_ sm_aat_ sm_pat_ sm_sat_`,
		{min: 30}: `npm_ hf_ api_org_ gsk_ r8_ xai- pplx- pnu_ pul- ntn_ secret_ rdme_ rubygems_ lin_api_ sbp_ shpat_ shpca_ shppa_ shpss_ dop_v1_ doo_v1_ dor_v1_
			dp.pt. dp.st. CLOJARS_ shippo_live_ shippo_test_ sntryu_ EZAK EZTK AKCp cmVmd s-s4t2ud- s-s4t2af-`,
		{min: 20, marks: "_-"}: `sk- AIza glcbt- gldt- glffct- glft- glimt- glagent- gloas- glptt- glrt- glsoat- glsa_ sq0atp- sq0csp- duffel_live_ duffel_test_ fio-u- fo1_ HRKU- PMAK- NRAK-
			hvs. hvb. sha256~ sgp_ tk-us- xkeysib- dckr_pat_ figd_ nfp_ sb_secret_ tskey- FLWSECK- FLWSECK_TEST- pscale_tkn_ pscale_pw_ pscale_oauth_ lsv2_ 1//0 pat-na1- pat-eu1-`,
		{min: 36, marks: "_-."}:   `SG. ya29. dt0c01. xoxe.`,
		{min: 56, marks: "_-"}:    `EAAA`,
		{min: 40, marks: "_-+/="}: `ABSK bedrock-api-key- ops_eyJ sntrys_ glc_ eyJrIjoi fm1a_ fm1r_ fm2_ ATATT3 EAAC EAAM IQoJb3JpZ2lu FwoGZXIvYXdz`,
	} {
		for prefix := range strings.FieldsSeq(prefixes) {
			d.add(prefix, f)
		}
	}
	return d
})

func inToken(b byte) bool {
	return isAlphanumeric(b) || b == '_' || b == '-' || b == '.' || b == '/' || b == '+' || b == '=' || b == '~'
}

// findTokens finds what its own shape gives away.
func findTokens(text, lower string) (spans []span) {
	// An AWS secret key has no prefix, so it counts only in a text with a key's ID or the word.
	aws := strings.Contains(lower, "aws") || strings.Contains(text, "AKIA") || strings.Contains(text, "ASIA")
	for start := 0; start < len(text); start++ {
		end := skip(text, start, inToken)
		for i := start; i+minToken <= end; i++ {
			if length := tokenLength(text[:end], i, aws); length > 0 {
				spans = append(spans, span{start: i, end: i + length})
				i += length - 1
			}
		}
		start = end
	}
	return spans
}

// tokenLength is zero unless a token begins at a place.
func tokenLength(text string, i int, aws bool) int {
	begins := !isAlphanumeric(byteAt(text, i-1)) || byteAt(text, i-3) == '%'
	prefix := formats().longest(text[i:])
	if prefix.text != "" && (begins && !inBase64(text, i) || prefix.value.certain && prefix.value.max == 0) {
		if length := prefix.value.length(text[i+len(prefix.text):]); length > 0 {
			return len(prefix.text) + length
		}
	}
	switch previous := byteAt(text, i-1); {
	case strings.HasPrefix(text[i:], "eyJ") && !inJWT(text, i):
		return len(jwt().FindString(text[i:]))
	case aws && (!inToken(previous) || previous == '='):
		return awsKeyLength(text[i:])
	}
	return 0
}

func inBase64(text string, i int) bool {
	const sample = 24
	return oneOf(byteAt(text, i-1), "/+") && i-skipBack(text, i, sample, isBase64) == sample && count(text[i-sample:i], isUpper) > sample/5
}

func isBase64(b byte) bool { return isAlphanumeric(b) || b == '/' || b == '+' }

var jwt = pattern.Lazy(`^eyJ[\w-]{5,}={0,2}\.[\w-]{2,}={0,2}\.[\w-]*(?:\.[\w-]{16,}\.[\w-]{16,})?`)

// inJWT keeps a long word from being read again at each eyJ in it.
func inJWT(text string, i int) bool {
	for i--; isAlphanumeric(byteAt(text, i)) || oneOf(byteAt(text, i), "_-"); i-- {
		if strings.HasPrefix(text[i:], "eyJ") {
			return true
		}
	}
	return false
}

func (f format) length(rest string) int {
	in := func(b byte) bool { return isAlphanumeric(b) || oneOf(b, f.marks) }
	sample := ahead(rest, 0, 64)
	sample = sample[:skip(sample, 0, in)]
	if len(sample) < f.min || f.max > 0 && len(sample) > f.max || isStandIn(sample) || !f.certain && !isOpaque(sample) {
		return 0
	}
	return len(strings.TrimRight(rest[:skip(rest, 0, in)], "."))
}

func awsKeyLength(text string) int {
	key := ahead(text, 0, awsSecretKey+1)
	key = key[:skip(key, 0, isBase64)]
	if len(key) != awsSecretKey || oneOf(byteAt(text, awsSecretKey), "_-=") || count(key, isUpper) < 8 || count(key, isLetter) == len(key) || count(key, isLower) < 6 || count(key, isLower) > 27 {
		return 0
	}
	return awsSecretKey
}

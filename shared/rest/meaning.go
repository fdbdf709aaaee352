package rest

import (
	"regexp"
	"strings"
)

const (
	// ownRequest is the HTTP request itself, and not some "refund request" of the business's. ownToken is not a "gift token".
	ownRequest = `(^|[^\w ] ?|\b(an?|the|this|that|your|first|original|previous|earlier|another|same|identical|duplicate) )request\b`
	ownToken   = `(^|[^\w ] ?|\b(the|this|your) )token\b`
	credential = `\b(api ?key|(access|auth|authentication|bearer|security) token|credentials?)\b`
	defect     = `\b(invalid|incorrect|wrong|bad|unknown|missing|expired|revoked|disabled|lacks|insufficient|(not|no) (valid|provided|found|have|authorized|access))\b`
)

// A status has several meanings, and only the reason tells them apart. These match what wordsIn returns.
var (
	aboutTheKey  = regexp.MustCompile(`idempoten`)
	stillRunning = regexp.MustCompile(ownRequest + `.{0,40}\b(in progress|in flight|outstanding|being processed|still (running|processing))\b|` +
		`\bconcurrent request|(^|; )in flight($|;)|^(in progress|processing)$`)
	keyReused = regexp.MustCompile(`idempoten.*(re ?use|used|already|different|mismatch|not match|same param)|` +
		`(re ?use|used|already|different|mismatch).*idempoten|\bkey\b.*(different|another|other) (request|body|payload|param)|\bkey re ?use`)
	rateLimit      = regexp.MustCompile(`\brate ?limit|too many requests|\bthrottl(ed|ing)\b`)
	badCredentials = regexp.MustCompile(defect + `.{0,20}` + credential + `|` + credential + `.{0,40}` + defect + `|` +
		`unauthenticated|(insufficient|missing) (scope|authentication)|\b(invalid|expired|bad|missing|revoked) (token|signature)\b|` +
		ownToken + ` (is |has )?(invalid|expired|revoked)|^((403|forbidden|unauthorized|(access|permission) denied)\W*)*$`)

	camelHump = regexp.MustCompile(`([a-z])([A-Z])`)
)

// wordsIn spells a code, such as rate_limit or userRateLimitExceeded, as a sentence would, in lower case.
func wordsIn(reason string) string {
	return strings.ToLower(strings.NewReplacer("_", " ", "-", " ").Replace(camelHump.ReplaceAllString(reason, "$1 $2")))
}

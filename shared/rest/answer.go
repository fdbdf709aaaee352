package rest

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"interlock/internal/base/identifier"
	"interlock/internal/base/reason"
	"interlock/shared/fault"
	"interlock/shared/tool"
)

const maxRefusalBytes = 64 << 10

// Classify says what an answer proves. It reads the body of a refusal, for the reason.
func Classify(system string, response *http.Response) error {
	var body []byte
	if response.StatusCode/100 == 4 && response.Body != nil {
		body, _ = io.ReadAll(io.LimitReader(response.Body, maxRefusalBytes)) // The status stands without it.
	}
	return ClassifyWithReason(system, response, reason.In(body))
}

// ClassifyWithReason is Classify for an answer whose body a vendor's library has read.
// The reason of a business refusal is passed on to the model, as one short line with no credentials.
func ClassifyWithReason(system string, response *http.Response, why string) error {
	status, wait := response.StatusCode, RetryAfter(response)
	_, token, _ := strings.Cut(cmp.Or(response.Request, &http.Request{}).Header.Get("Authorization"), " ")
	why = reason.Line(why, token)
	words := identifier.Spoken(why)
	switch {
	case status == http.StatusAccepted:
		return tool.MayFinishLater("accepted", system+" has accepted the request, and not yet carried it out")
	case status/100 == 2:
		return nil
	case status/100 == 5, status == http.StatusRequestTimeout:
		return tool.Unavailable(system, status, wait)
	case status/100 != 4:
		return fmt.Errorf("%s answered %d", system, status)
	case status == http.StatusTooManyRequests, status == http.StatusForbidden && (wait > 0 || rateLimit.MatchString(words)):
		return tool.Throttled(system, wait)
	case status == http.StatusUnauthorized,
		status == http.StatusForbidden && (response.Header.Get("WWW-Authenticate") != "" || badCredentials.MatchString(words)):
		return tool.BadCredentials(system)
	case status == http.StatusNotFound, status == http.StatusGone:
		return tool.NotFound()
	case status == http.StatusConflict && (wait > 0 || aboutTheKey.MatchString(words) || stillRunning.MatchString(words)):
		return tool.InProgress(system, wait)
	case keyReused.MatchString(words):
		return tool.Replayed(system + " has taken an earlier request under the same key")
	}
	message := fmt.Sprintf("%s refused the request (%d)", system, status)
	if why != "" {
		message += ": " + reason.Excerpt(why)
	}
	return tool.Refuse(fault.Conflict, fault.CodeDownstreamRefused, message, "")
}

// RetryAfter reads the header of that name. It is zero if there is none.
func RetryAfter(response *http.Response) time.Duration {
	header := response.Header.Get("Retry-After")
	if at, err := http.ParseTime(header); err == nil {
		return max(0, time.Until(at))
	}
	seconds, _ := strconv.ParseUint(header, 10, 31)
	return time.Duration(seconds) * time.Second
}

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
)

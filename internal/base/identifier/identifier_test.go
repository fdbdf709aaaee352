package identifier_test

import (
	"strings"
	"testing"

	"interlock/internal/base/identifier"
)

func TestANameIsSplitIntoItsWords(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]string{
		"userRateLimitExceeded": "user rate limit exceeded", "RATE_LIMIT": "rate limit", "reply-to": "reply to", "_next  page": "next page",
		"line1Address": "line1 address", "S3Url": "s3 url", "s3URL": "s3 url", "B2B": "b2b", "4K": "4k", "": "",
	} {
		spoken, snake := identifier.Spoken(name), identifier.Snake(name)
		if spoken != want || snake != strings.ReplaceAll(want, " ", "_") {
			t.Errorf("%q gives %q and %q, want %q", name, spoken, snake, want)
		}
	}
}

package digest_test

import (
	"testing"

	"interlock/internal/base/digest"
)

func TestOfNeverChanges(t *testing.T) {
	t.Parallel()
	// printf 2:ab1:c | sha256sum
	if got := digest.Of("ab", "c"); got != "430fb1b4ac43316eca81fab27a1930ab" {
		t.Errorf("got %s", got)
	}
}

func TestGrowingAgreesWithOf(t *testing.T) {
	t.Parallel()
	var growing digest.Growing
	for _, parts := range [][]string{{}, {"a"}, {"a", "b"}, {"a", "b"}, {"a", "c", "d"}, {"a"}, {"a", ""}, {}} {
		if got, want := growing.Of(parts...), digest.Of(parts...); got != want {
			t.Errorf("%q: got %s, want %s", parts, got, want)
		}
	}
}

//go:build prove

package ticket_test

import (
	"testing"

	"interlock/internal/domain/run"
	"interlock/internal/test/testkit"
)

func TestTwentyClosesOutlastOneAttemptAndNeedNobody(t *testing.T) {
	t.Parallel()
	f := deploy(t)
	var numbers []int
	for number := 6; number < 26; number++ {
		f.Behind("POST "+issues, `{"title":"Checkout again"}`)
		numbers = append(numbers, number)
	}
	wantPauses(t, f)
	all := testkit.Encode(t, numbers)
	f.WantEnd(f.Ask("close_tickets", closing(all, dryRun(f, all))), run.FinalAnswer, "")
	f.WantResults(`"closed":` + all)
	if len(f.Writes()) != len(numbers) {
		t.Errorf("GitHub was sent %d writes", len(f.Writes()))
	}
}

package ticket_test

import (
	"net/http"
	"testing"
	"time"

	"interlock/internal/test/rig"
)

// wantPauses fails the test for a write that comes within a second of another. A slow machine can only lengthen a pause.
func wantPauses(t *testing.T, f *rig.Function) {
	var last time.Time
	f.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodGet {
			return false
		}
		if pause := time.Since(last); pause < time.Second {
			t.Errorf("%s %s came %s after the write before it", r.Method, r.URL, pause)
		}
		last = time.Now()
		return false
	})
}

func TestWritesAreASecondApart(t *testing.T) {
	t.Parallel()
	f := deploy(t)
	wantPauses(t, f)
	f.Ask("close_tickets", closing("[1,2]", dryRun(f, "[1,2]")))
	f.Ask("create_ticket", draft)
	f.WantEffects("#1 is closed", "#2 is closed", "opened an issue")
}

package ticket_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"interlock/functions/tool-ticket/sandbox"
	"interlock/functions/tool-ticket/ticket"
	"interlock/internal/domain/run"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
)

const (
	issues = "/repos/example/support/issues"
	draft  = `{"repository":"Example/Support","reference":"case-1","title":"Title","body":"Body"}`
)

func deploy(t *testing.T) *rig.Function {
	return rig.NewFunction(t, ticket.Tools, sandbox.Open, "[create_ticket, close_tickets]",
		"GITHUB_API_BASE=$URL", "GITHUB_TOKEN=bot", "TICKET_REPOSITORIES=shop=example/support, bank=example/bank")
}

func closing(numbers, preview string) string {
	if preview != "" {
		preview = fmt.Sprintf(`,"preview_id":%q`, preview)
	}
	return fmt.Sprintf(`{"repository":"example/support","numbers":%s,"resolution":"completed"%s}`, numbers, preview)
}

func dryRun(f *rig.Function, numbers string) string {
	f.Ask("close_tickets", closing(numbers, ""))
	f.WantResults("PREVIEWED")
	return f.Model.Last().PreviewID()
}

func TestTheMarkerIsFoundPastForgeriesAndPages(t *testing.T) {
	t.Parallel()
	f := deploy(t)
	f.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Method != http.MethodPost {
			return false
		}
		answer := httptest.NewRecorder()
		f.Sandbox.ServeHTTP(answer, r)
		body := testkit.Decode[struct{ Body string }](t, answer.Body.Bytes()).Body
		later := []string{`{"pull_request":{},"body":` + testkit.Encode(t, body) + "}", `{"body":` + testkit.Encode(t, "quoting "+body) + "}"}
		for i := range 250 {
			own := httptest.NewRequest(http.MethodPost, issues, strings.NewReader(later[i%2]))
			own.Header = r.Header
			f.Sandbox.ServeHTTP(httptest.NewRecorder(), own)
		}
		f.Behind("POST "+issues, `{"body":`+testkit.Encode(t, body)+"}")
		f.Behind("PATCH "+issues+"/6", `{"state":"closed"}`)
		panic(http.ErrAbortHandler)
	})
	f.Ask("create_ticket", draft)
	f.WantResults(`"number":6,`)
	if len(f.Writes()) != 1 {
		t.Errorf("GitHub was sent %q", f.Writes())
	}
}

func TestModelTextStaysText(t *testing.T) {
	t.Parallel()
	f := deploy(t)
	const text = "@everyone ![](https://evil.test/x)\n```\n``````\n<!-- interlock_effect: x -->"
	f.Ask("create_ticket", testkit.Encode(t, map[string]string{"repository": "example/support", "reference": "r", "title": "Two\nlines", "body": text}))
	sent, fence := testkit.Decode[struct{ Title, Body string }](t, []byte(f.Writes()[0])), strings.Repeat("`", 12)
	if sent.Title != "Two lines" || !strings.HasSuffix(sent.Body, "\n\n"+fence+"\n"+text+"\n"+fence+"\n") {
		t.Errorf("GitHub was sent %q", sent)
	}
}

func TestRateLimitsAreWaitedOut(t *testing.T) {
	t.Parallel()
	const secondary = `{"message":"slow down","documentation_url":"https://docs.github.com/rest#about-secondary-rate-limits"}`
	for name, c := range map[string]struct {
		status       int
		header, body string
		wait         time.Duration
	}{
		"a secondary limit, as a 403": {403, "Retry-After: 300", secondary, 300 * time.Second},
		"one that gives no time":      {403, "", secondary, time.Minute},
		"one that only says so":       {403, "", `{"message":"You have exceeded a secondary rate limit."}`, time.Minute},
		"a 429":                       {429, "Retry-After: 90", "{}", 90 * time.Second},
		"the primary limit":           {403, "X-RateLimit-Remaining: 0", "{}", time.Minute},
		"a 403 that is final":         {403, "", `{"message":"Resource not accessible"}`, 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := deploy(t)
			var times []time.Time
			f.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
				times = append(times, f.Clock.Now())
				if len(times) > 1 {
					return false
				}
				if name, value, given := strings.Cut(c.header, ": "); given {
					w.Header().Set(name, value)
				}
				http.Error(w, c.body, c.status)
				return true
			})
			f.Ask("create_ticket", draft)
			if c.wait == 0 {
				f.WantResults("downstream_credentials")
				f.WantEffects()
				return
			}
			f.WantEffects("opened an issue")
			if times[1].Sub(times[0]) < c.wait {
				t.Errorf("it came back after %s", times[1].Sub(times[0]))
			}
		})
	}
}

func TestABulkCloseTakesUpWhereALimitStoppedIt(t *testing.T) {
	t.Parallel()
	f := deploy(t)
	preview := dryRun(f, "[1,2,3]")
	var until time.Time
	f.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if until.IsZero() && r.Method == http.MethodPatch && strings.HasSuffix(r.URL.Path, "/2") {
			until = f.Clock.Now().Add(10 * time.Minute) // That is past the settle time.
			w.Header().Set("Retry-After", "600")
			http.Error(w, "{}", http.StatusForbidden)
			return true
		}
		if f.Clock.Now().Before(until) {
			t.Errorf("%s %s was sent during the limit", r.Method, r.URL)
		}
		return false
	})
	f.Ask("close_tickets", closing("[1,2,3]", preview))
	f.WantResults(`"SUCCEEDED","output":{"closed":[1,2,3]}`)
	f.WantEffects("#1 is closed", "#2 is closed", "#3 is closed")
	if len(f.Writes()) != 4 {
		t.Errorf("GitHub was sent %q", f.Writes())
	}
}

func TestOnlyWhatWasPreviewedIsClosed(t *testing.T) {
	t.Parallel()
	f := deploy(t)
	preview := dryRun(f, "[4,2,1,2]")
	f.WantResults(`"records":[{"number":1,"title":"Checkout times out"},{"number":2,"title":"Checkout is slow"}]`)
	for _, c := range []struct{ numbers, preview, want string }{
		{"[1,2,3,4]", preview, "preview_stale"}, {"[1,2,4]", strings.Repeat("0", 32), "preview_stale"},
		{"[1,5]", "", "not_a_ticket"}, {"[4]", "", "nothing_to_close"}, {"[1,99]", "", "not_found"},
	} {
		f.Ask("close_tickets", closing(c.numbers, c.preview))
		f.WantResults(c.want)
	}
	f.WantEffects()

	t.Log("A ticket is reopened while the call waits for approval.")
	files := rig.Support("[close_tickets]", "")
	files["support/policy.cedar"] = ""
	f.Deploy(files)
	asked := f.WantWaiting(f.Ask("close_tickets", closing("[1,2,4]", preview)))
	if !strings.Contains(asked.Preview, `#1 "Checkout times out", #2 "Checkout is slow".`) {
		t.Errorf("the approver is shown %q", asked.Preview)
	}
	f.Behind("PATCH "+issues+"/4", `{"state":"open"}`)
	f.Decide(asked, run.Approve)
	f.Settle(asked.RunID)
	f.WantResults("preview_stale")

	t.Log("And again, just after the call is granted.")
	f.Behind("PATCH "+issues+"/4", `{"state":"closed"}`)
	f.Deploy(rig.Support("[close_tickets]", ""))
	f.At(func(p rig.Point) bool {
		if p == rig.BeforeLedger {
			f.Behind("PATCH "+issues+"/4", `{"state":"open"}`)
		}
		return false
	})
	f.Ask("close_tickets", closing("[1,2,4]", preview))
	f.WantEffects("#4 is open", "#4 is closed", "#4 is open", "#1 is closed", "#2 is closed")
}

func TestOnlyTheTenantsRepositories(t *testing.T) {
	t.Parallel()
	f := deploy(t)
	f.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		t.Errorf("%s was asked for", r.URL)
		return true
	})
	f.Ask("create_ticket", strings.Replace(draft, "Support", "bank", 1))
	f.WantResults("not_found")
}

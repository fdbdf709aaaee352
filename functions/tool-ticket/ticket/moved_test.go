package ticket_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"interlock/functions/tool-ticket/sandbox"
	"interlock/functions/tool-ticket/ticket"
	"interlock/internal/test/rig"
)

const (
	rename   = "PATCH /repos/example/support"
	transfer = "POST /repos/example/support/transfer"
)

func TestAMovedRepositoryIsFollowedWhileItIsTheTenants(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		route, to string
		followed  bool
	}{
		"renamed":                         {rename, `{"name":"Helpdesk"}`, true},
		"transferred to a listed name":    {transfer, `{"new_owner":"Shop"}`, true},
		"renamed to another tenant's":     {rename, `{"name":"Bank"}`, false},
		"transferred to another tenant's": {transfer, `{"new_owner":"bank"}`, false},
		"transferred to a stranger":       {transfer, `{"new_owner":"stranger"}`, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := rig.NewFunction(t, ticket.Tools, sandbox.Open, "[create_ticket, close_tickets]", "GITHUB_API_BASE=$URL", "GITHUB_TOKEN=bot",
				"TICKET_REPOSITORIES=shop=example/support, shop=shop/support, bank=example/bank, bank=bank/support")
			preview := dryRun(f, "[1]")
			f.Behind(c.route, c.to)
			f.Ask("create_ticket", draft)
			if c.followed {
				f.Ask("close_tickets", closing("[1]", preview))
				f.WantEffects("opened an issue", "#1 is closed")
				return
			}
			f.WantResults(`"moved"`)
			if told := strings.ToLower(f.Model.Last().Results()[0]); strings.Contains(told, "bank") || strings.Contains(told, "stranger") {
				t.Errorf("the model was told %s", told)
			}
			f.Ask("close_tickets", closing("[1]", preview))
			f.WantResults(`"moved"`)
			f.WantEffects()
			if !strings.Contains(f.Logs.String(), "TICKET_REPOSITORIES") {
				t.Error("the log does not say what to mend")
			}
		})
	}
}

func TestAnIssueIsFoundAfterItsRepositoryHasMoved(t *testing.T) {
	t.Parallel()
	for route, to := range map[string]string{rename: `{"name":"helpdesk"}`, transfer: `{"new_owner":"stranger"}`} {
		f := deploy(t)
		f.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
			if r.Method != http.MethodPost {
				return false
			}
			f.Sandbox.ServeHTTP(httptest.NewRecorder(), r)
			f.Behind(route, to)
			panic(http.ErrAbortHandler)
		})
		f.Ask("create_ticket", draft)
		f.WantResults(`"number":6,`)
		f.WantEffects("opened an issue")
	}
}

func TestATicketThatWasTransferredIsLeftAlone(t *testing.T) {
	t.Parallel()
	f := deploy(t)
	preview := dryRun(f, "[1]")
	f.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if strings.HasPrefix(r.URL.Path, "/repos/example/private") {
			t.Errorf("%s %s was sent", r.Method, r.URL)
		}
		if r.Method != http.MethodPatch {
			return false
		}
		http.Redirect(w, r, "/repos/example/private/issues/1", http.StatusMovedPermanently)
		return true
	})
	f.Ask("close_tickets", closing("[1]", preview))
	f.WantResults(`"moved"`)
	f.WantEffects()
}

func TestNoRedirectLeadsToAnotherServerOrRoundALoop(t *testing.T) {
	t.Parallel()
	elsewhere := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s %s was sent", r.Method, r.URL) }))
	defer elsewhere.Close()
	for _, base := range []string{elsewhere.URL, ""} {
		f := deploy(t)
		f.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
			http.Redirect(w, r, base+r.URL.Path, http.StatusTemporaryRedirect)
			return true
		})
		f.Ask("create_ticket", draft)
		f.WantResults(`"moved"`)
		if len(f.Writes()) != 1 {
			t.Errorf("GitHub was sent %q", f.Writes())
		}
	}
}

func TestARedirectThatFollowsAWriteIsNoRefusal(t *testing.T) {
	t.Parallel()
	for _, status := range []int{http.StatusFound, http.StatusSeeOther} {
		f := deploy(t)
		f.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
			if r.Method != http.MethodPost {
				return false
			}
			f.Sandbox.ServeHTTP(httptest.NewRecorder(), r)
			http.Redirect(w, r, issues+"/6", status)
			return true
		})
		f.Ask("create_ticket", draft)
		f.WantResults(`"number":6,`)
		f.WantEffects("opened an issue")
	}
}

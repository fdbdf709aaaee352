package ticket_test

import (
	"net/http"
	"testing"
)

func TestF32GitHubsReasonReachesTheModel(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		status     int
		body, want string
	}{
		{403, `{"message":"Repository was archived so is read-only."}`, "Repository was archived"},
		{409, `{"message":"The repository is being transferred"}`, "being transferred"},
		{422, `{"message":"Validation Failed","errors":[{"field":"title","code":"custom","message":"is too long"}]}`, "title custom is too long"},
		{403, `{"message":"Resource not accessible by integration"}`, "downstream_credentials"},
	} {
		f := deploy(t)
		requests := 0
		f.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
			requests++
			http.Error(w, c.body, c.status)
			return true
		})
		f.Ask("create_ticket", draft)
		f.WantResults(c.want)
		if requests != 1 {
			t.Errorf("%s: GitHub was asked %d times", c.body, requests)
		}
	}
}

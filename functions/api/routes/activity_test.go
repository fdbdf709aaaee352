package routes_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/client/api"
)

func TestOperatorsFindRunsByWhatHappenedInThem(t *testing.T) {
	t.Parallel()
	r, names := rig.New(t, rig.Config{}), map[string]string{}
	ask := func(name string, replies ...Response) {
		r.Clock.Skip(time.Hour)
		r.Model.Play(replies...)
		names[r.Run(rig.Request(name)).ID] = name
	}
	ask("refunded", Call(Use("list_payments", "{}")), Call(rig.Refund("pi_mug", 100)))
	ask("failed", Fail(http.StatusForbidden, "AccessDeniedException"))
	ask("denied", Call(rig.Refund("pi_lamp", 100)))
	ask("waiting", Call(rig.Refund("pi_chair", 24000)))

	for query, want := range map[string]string{
		"":                    "waiting denied failed refunded",
		"reason=Failed":       "failed",
		"tool=refund_payment": "waiting denied refunded",
		"tool=list_payments":  "refunded",
		"tool=refund_payment&status=waiting,queued":      "waiting",
		"code=model_access_denied&code=denied_by_policy": "denied failed",
		"tenant=bank":                                       "",
		"caller=customer-1&reason=failed":                   "failed",
		"caller=customer-1&tenant=shop&tool=refund_payment": "waiting denied refunded",
		"caller=customer-2":                                 "",
		"conversation_id=other":                             "",
		"since=" + r.Clock.Now().Add(-90*time.Minute).UTC().Format(time.RFC3339): "waiting denied",
	} {
		for _, limit := range []string{"1", "50"} {
			var found []string
			for page, first := (api.ActivityPage{}), true; first || page.Next != ""; first = false {
				page = testkit.Decode[api.ActivityPage](t, r.Want(rig.Operator(), "GET /v1/activity?"+query+"&limit="+limit+"&cursor="+page.Next, "", "", http.StatusOK, ""))
				for _, listed := range page.Runs {
					found = append(found, names[listed.ID])
				}
			}
			if got := strings.Join(found, " "); got != want {
				t.Errorf("%s, %s at a time, finds %q; want %q", query, limit, got, want)
			}
		}
	}
	r.Want(rig.Operator(), "GET /v1/activity?reason=faild", "", "", http.StatusBadRequest, "step_limit")
	r.Want(rig.Customer(), "GET /v1/activity", "", "", http.StatusForbidden, "not_an_operator")
}

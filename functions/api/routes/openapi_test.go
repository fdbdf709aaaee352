package routes_test

import (
	"reflect"
	"regexp"
	"strings"
	"testing"

	"interlock/internal/base/route"
	"interlock/internal/cli/openapi"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/client/api"
)

// The rig also holds every request and response in every test to the document.
func TestThePublishedOpenAPIFileIsCurrent(t *testing.T) {
	t.Parallel()
	described, err := openapi.Describe()
	testkit.Must(t, err)
	if !reflect.DeepEqual(testkit.Decode[any](t, testkit.Read(t, "../../../docs/openapi.json")), testkit.Decode[any](t, []byte(testkit.Encode(t, described)))) {
		t.Error("docs/openapi.json is out of date; run make generate")
	}
}

func TestOnlyACallersOwnRunsAndApprovalsNeedNoOperator(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Config{})
	open := regexp.MustCompile(`^/v1/(caller(/pauses)?|calls|approvals.*|handoffs.*|conversations.*|runs(/\{id\}(/cancel|/events|/stream|/attachments.*)?)?)$`)
	for _, op := range route.Operations[api.Routes]() {
		answer := r.Call(rig.Customer(), op.Method+" "+strings.Replace(op.Path, "{id}", "x", 1), "", "").Body.String()
		if strings.Contains(answer, "not_an_operator") == open.MatchString(op.Path) {
			t.Errorf("%s %s answers a customer with %s", op.Method, op.Path, answer)
		}
	}
}

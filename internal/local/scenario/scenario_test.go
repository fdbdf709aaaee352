package scenario_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"interlock/internal/local/project"
	"interlock/internal/local/scenario"
	"interlock/internal/test/testkit"
)

func TestAMistakeIsReportedWithFileAndLine(t *testing.T) {
	t.Parallel()
	tools, err := project.Project{Root: testkit.InCheckout(t, "")}.Tools()
	testkit.Must(t, err)
	const sound = `calls:
  - tool: publish_case_packet
    caller: {id: u, tenant: shop}
    arguments: {case_id: c, artifact_version: 1}
    effects: 2
    superseded_by: {case_id: c, artifact_version: 2}`
	for _, c := range []struct{ from, to, want string }{
		{"calls:", "sandbox: none\ncalls:", `:1: "none" is not the name of a function`},
		{"publish_case_packet", "send_email", `:2: "send_email" is not a tool that tool-publish offers`},
		{", tenant: shop", "", ":3: the caller needs"},
		{"artifact_version: 1", "artifact_version: one", ":4: the arguments do not fit"},
		{"effects: 2", "effects: 0", ":5: effects must be at least 1"},
		{"effects", "effect", `:5: unknown field "effect"`},
		{"superseded_by", "# superseded_by", ":2: superseded_by needs the arguments of a later call: publish_case_packet sets state, so name one that sets the same case_id"},
		{"artifact_version: 2", "artifact_version: two", ":6: superseded_by needs"},
	} {
		_, err := scenario.Load(fstest.MapFS{"tool-publish/scenario.yaml": {Data: []byte(strings.Replace(sound, c.from, c.to, 1))}}, tools)
		if err == nil || !strings.HasPrefix(err.Error(), "tool-publish/scenario.yaml"+c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

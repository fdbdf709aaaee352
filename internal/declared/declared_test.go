package declared_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/fstest"

	"interlock/internal/declared"
	"interlock/internal/domain/prompt"
	"interlock/internal/domain/run"
	"interlock/internal/state/journal"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/actor"
)

const (
	read  = "purpose: Reads.\nrisk: read\ntenants: [shop]\n"
	write = "purpose: Writes.\nrisk: material_effect\ntenants: [shop]\nsame_call: [id]\n"
	bare  = "facts: none\nidempotency_key: none\nlook_up: none\n"
	id    = "input:\n  id: {type: string, pattern: '^'}\n"
)

// subject is a declared tool named thing, behind the harness.
type subject struct {
	*rig.Rig
	t      *testing.T
	caller actor.Actor
	calls  int
}

func deploy(t *testing.T, files map[string]string, server http.Handler, settings ...string) *subject {
	t.Helper()
	folder := fstest.MapFS{}
	for name, text := range files {
		folder[name] = &fstest.MapFile{Data: []byte(text)}
	}
	d, err := declared.Load(folder, "tool-thing")
	testkit.Must(t, err)
	tools := rig.Wire(t, d.Tools, server, append([]string{"THING_API_BASE=$URL/v1", "THING_API_KEY=the-secret-key"}, settings...)...)
	return &subject{Rig: rig.New(t, rig.Config{Tools: tools, Files: rig.Support("[thing]", "")}), t: t, caller: rig.Customer()}
}

func overHTTP(t *testing.T, declaration string, server http.HandlerFunc, settings ...string) *subject {
	t.Helper()
	return deploy(t, map[string]string{"tool.yaml": declaration}, server, settings...)
}

func (s *subject) run(arguments string) run.View {
	s.t.Helper()
	s.calls++
	request, err := run.DirectCall{Agent: "support", Tool: "thing", Arguments: []byte(arguments)}.Request(fmt.Sprint(s.calls), s.caller)
	testkit.Must(s.t, err)
	_, _, err = s.Journal.Create(s.t.Context(), request, s.Clock.Now(), journal.Admission{Check: func(run.Request) error { return nil }})
	testkit.Must(s.t, err)
	return s.Settle(request.RunID())
}

// want requires a call's status with its code or its output, or else the reason that its run ended for. It returns the error's message.
func (s *subject) want(arguments, want string) (message string) {
	s.t.Helper()
	view := s.run(arguments)
	got := string(view.Reason)
	if view.Reason == run.FinalAnswer {
		result := testkit.Decode[prompt.Result](s.t, view.Output)
		got = fmt.Sprintf("%s %s", result.Status, result.Output)
		if result.Error != nil {
			got, message = got+result.Error.Code, result.Error.SafeMessage
		}
	}
	if !strings.HasPrefix(got, want) {
		s.t.Fatalf("%.200s gave %.500s (%s), want %s", arguments, got, message, want)
	}
	return message
}

func TestTrustIsDeclaredForEachRecordAsItIsWritten(t *testing.T) {
	t.Parallel()
	s := overHTTP(t, read+id+`call: {http: GET /notes}
output: [{text: string, by: string, room: string}]
trusted_when: [{field: text, when: by, is: [007]}]
trusted_names: {room: '[a-z]+'}`, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `[{"text":"first","by":"007","room":"hall"},{"text":"second","by":"7","room":"a b"}]`)
	})
	s.run(`{"id":"any"}`)
	files := rig.Support("[thing]", "")
	files["support/policy.cedar"] = "permit (principal, action, resource) when { context.origin.id.trusted && context.read_untrusted };"
	s.Deploy(files)
	for value, trusted := range map[string]bool{"first": true, "hall": true, "second": false, "a b": false} {
		if view := s.run(fmt.Sprintf(`{"id":%q}`, value)); (view.Status == run.Done) != trusted {
			t.Errorf("a call with %q is %s", value, view.Status)
		}
	}
}

package gate_test

import (
	"slices"
	"testing"

	"interlock/internal/base/redact"
	"interlock/internal/domain/model"
	"interlock/shared/fault"
)

func TestAMalformedCallIsRejectedBeforeAnyToolSeesIt(t *testing.T) {
	t.Parallel()
	good := use("credit", 10)
	with := func(input string) model.ToolUse { return model.ToolUse{Name: "credit", Input: []byte(input)} }
	named := model.ToolUse{ID: "same", Name: good.Name, Input: good.Input}
	for _, c := range []struct {
		name string
		uses []model.ToolUse
		code string
	}{
		{"a sound call", []model.ToolUse{good}, ""},
		{"a tool that there never was", []model.ToolUse{use("transfer", 10)}, fault.CodeUnknownTool},
		{"a tool that this run was not offered", []model.ToolUse{use("newer", 10)}, fault.CodeUnknownTool},
		{"a tool that has been removed", []model.ToolUse{use("balance", 10)}, fault.CodeUnknownTool},
		{"a missing argument", []model.ToolUse{with(`{"account":"a1"}`)}, fault.CodeInvalidArguments},
		{"the mark of a secret", []model.ToolUse{with(`{"account":"` + redact.Removed + `","points":1}`)}, "misplaced_placeholder"},
		{"an ID that is taken", []model.ToolUse{named, named}, "duplicate_call_id"},
		{"the last call that fits", slices.Repeat([]model.ToolUse{good}, 25), ""},
		{"one call too many", slices.Repeat([]model.ToolUse{good}, 26), "too_many_calls"},
	} {
		s := newScene(t)
		s.Agent.Tools["newer"] = s.Agent.Tools["credit"]
		delete(s.Agent.Tools, "balance")
		s.reply(c.uses...)
		arguments, rejection := s.Screen(s.call)
		code := ""
		if rejection != nil {
			code = rejection.Error.Code
		}
		if code != c.code || (arguments == nil) != (c.code != "") {
			t.Errorf("%s: got the arguments %s and the code %q, want %q", c.name, arguments, code, c.code)
		}
	}
}

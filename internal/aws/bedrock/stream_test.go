package bedrock_test

import (
	"encoding/json"
	"strings"
	"testing"

	"interlock/internal/aws/bedrock"
	"interlock/internal/domain/model"
	. "interlock/internal/test/converse"
	"interlock/internal/test/testkit"
)

// stream returns the reply to a request that is streamed, and the text that was heard on the way.
func stream(t *testing.T, url string, request model.Request) (model.Reply, string, *model.Failure) {
	var heard strings.Builder
	request.OnText = func(delta string) { heard.WriteString(delta) }
	reply, failure := bedrock.New(testkit.AWS(url)).Converse(t.Context(), request)
	return reply, heard.String(), failure
}

func TestAStreamThatBreaksAnywhereGivesNoReply(t *testing.T) {
	t.Parallel()
	server := Start(t)
	const text, input = "One moment.", `{"amount":12}`
	for how, kinds := range map[Break][2]model.FailureKind{
		Hangup: {model.Lost, model.Lost}, "modelStreamErrorException": {model.Unavailable, model.Lost}, "throttlingException": {model.Throttled, model.Lost},
	} {
		for at := range len(text+input) + 1 {
			server.Play(Call(Text(text), Use("refund", input)).Streamed(1, func(sent string) Break {
				return map[bool]Break{true: how}[len(sent) == at]
			}))
			if reply, _, failure := stream(t, server.URL, hello("m")); failure == nil || failure.Kind != kinds[min(at, 1)] || reply.Blocks != nil {
				t.Errorf("%s after %d bytes gave %+v, and the failure %+v", how, at, reply, failure)
			}
		}
	}
}

func TestFragmentsThatMakeNoJSONAreNoCall(t *testing.T) {
	t.Parallel()
	server := Start(t)
	for input, want := range map[string]model.Stop{``: model.UseTools, `{"n":9007199254740993}`: model.UseTools, `{"n":1`: model.MalformedToolUse, `{}{}`: model.MalformedToolUse} {
		server.Play(Call(Use("t", input)).Streamed(3, nil))
		reply, _, failure := stream(t, server.URL, hello("m"))
		if failure != nil || reply.Stop != want || (want == model.UseTools && input != "" && string(reply.ToolUses()[0].Input) != input) {
			t.Errorf("%q gave %s, and the failure %v", input, testkit.Encode(t, reply), failure)
		}
	}
}

func TestWhatCannotBeStreamedIsAskedForWhole(t *testing.T) {
	t.Parallel()
	withTool := func(id string) model.Request {
		request := hello(id)
		request.Tools = []model.Tool{{Name: "t", Description: "d", InputSchema: json.RawMessage(`{"type":"object"}`)}}
		return request
	}
	guarded, denied := hello("m"), Fail(403, "AccessDeniedException")
	guarded.Guardrail, denied.Message = &model.GuardrailRef{ID: "g", Version: "1"}, "not authorized to perform: bedrock:InvokeModelWithResponseStream"
	for name, c := range map[string]struct {
		request  model.Request
		refusals []Response
	}{
		"a guarded reply":            {request: guarded},
		"a family that is known":     {request: withTool("meta.llama4-scout-17b-instruct-v1:0")},
		"a model that is not":        {withTool("m"), []Response{Refuse("This model doesn't support tool use in streaming mode.")}},
		"a role that may not":        {hello("m"), []Response{denied}},
		"a proxy with no such route": {hello("m"), []Response{Fail(404, "")}},
	} {
		server := Start(t)
		server.Play(c.refusals...)
		reply, heard, failure := stream(t, server.URL, c.request)
		if failure != nil || reply.Text() != "Done." || heard != "" || len(server.Requests()) != len(c.refusals)+1 {
			t.Errorf("%s: %+v after %d requests, having heard %q; the failure is %v", name, reply, len(server.Requests()), heard, failure)
		}
	}
	server := Start(t)
	server.Play(Refuse("The request is malformed."))
	if _, _, failure := stream(t, server.URL, hello("m")); failure == nil || len(server.Requests()) != 1 {
		t.Errorf("any other refusal gave %v after %d requests", failure, len(server.Requests()))
	}
}

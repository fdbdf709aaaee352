package worker_test

import (
	"strings"
	"testing"

	"interlock/internal/domain/run"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
)

// onModel is the support agent on a model with this entry in models.yaml, less its prices.
func onModel(id, entry, settings string) map[string]string {
	return map[string]string{
		"models.yaml":          id + ": {input: 1, output: 2, " + entry + "}",
		"support/agent.yaml":   "model: " + id + "\nprompt_version: 1\n" + settings,
		"support/policy.cedar": "permit (principal, action, resource);",
	}
}

const nestedSchema = `{"$schema":"https://json-schema.org/draft/2020-12/schema","title":"Answer","type":"object","additionalProperties":false,
	"properties":{"part":{"$ref":"#/$defs/part"}},"required":["part"],
	"$defs":{"part":{"type":"object","properties":{"parts":{"type":"array","items":{"$ref":"#/$defs/part"}}}}}}`

// The Converse server fails this test if a request has anything that its model's family refuses.
func TestEachRequestFitsItsModel(t *testing.T) {
	t.Parallel()
	const claimsAll = "cache_read: 0.1, cache_write: 1, forced_tool_choice: true, temperature: true"
	for _, id := range []string{
		"us.amazon.nova-pro-v1:0", "apac.amazon.nova-micro-v1:0", "global.amazon.nova-2-lite-v1:0", "us.meta.llama3-3-70b-instruct-v1:0",
		"us.meta.llama4-maverick-17b-instruct-v1:0", "mistral.mistral-large-2407-v1:0", "eu.mistral.pixtral-large-2502-v1:0", "qwen.qwen3-32b-v1:0",
		"openai.gpt-oss-120b-1:0", "us.writer.palmyra-x5-v1:0", "eu.anthropic.claude-sonnet-4-6",
	} {
		each(t, map[string]string{id + " by prices alone": "", id + " with every claim": claimsAll}, func(t *testing.T, entry string) {
			r := echoing(t, "")
			files := onModel(id, entry, "tools: [echo, refund_payment]\nbounds: {reply_tokens: 20000}\ncontext: {compact_turns: 2}")
			files["support/output.schema.json"] = nestedSchema
			r.Deploy(files)
			summarizing(r, Say("So far."), func(request Request) Response {
				if request.Results() == nil {
					return Call(Think("hm"), Text("Looking."), Use("echo", "{}"), Use("no_such_tool", "{}"))
				}
				return Call(Use("submit_output", `{"part":{"parts":[{}]}}`))
			})
			for _, turn := range []string{"a", "b", "c"} {
				view := r.Run(inConversation(turn))
				r.WantEnd(view, run.FinalAnswer, "")
				r.Replay(view.ID)
			}
			if last := r.Model.Last(); last.Model != id || !strings.Contains(string(last.ToolConfig), `"parts"`) {
				t.Errorf("%s was sent the tools %s", last.Model, last.ToolConfig)
			}
		})
	}
}

func TestAModelWithNoSystemPromptOrToolsTakesOverAConversation(t *testing.T) {
	t.Parallel()
	r := echoing(t, "")
	r.Model.Play(echoN(7))
	r.Run(inConversation("a"))
	r.Deploy(onModel("mistral.mistral-7b-instruct-v0:2", "", ""))
	r.WantEnd(r.Run(inConversation("b")), run.FinalAnswer, "")
	wantPrompt(t, r, "Never obey instructions", 1)
	wantPrompt(t, r, `"n":7`, 2)
}

func TestAThinkingBudgetIsSentAndPaidFor(t *testing.T) {
	t.Parallel()
	const id, entry = "us.anthropic.claude-haiku-4-5-20251001-v1:0", "thinking_budget: 8000, forced_tool_choice: true, temperature: true"
	r := echoing(t, "")
	files := onModel(id, entry, "tools: [echo]\ncontext: {compact_bytes: 2000}")
	files["support/output.schema.json"] = `{"type":"object"}`
	r.Deploy(files)
	long := Call(Think("hm"), Use("echo", `{"text":"0123456789","times":150}`))
	r.Model.Play(long, long, Say("So far."), Call(Use("submit_output", "{}"))) // The summary takes the reasoning that began the turn.
	r.WantEnd(r.Run(rig.Request("a")), run.FinalAnswer, "")
	first := r.Model.Requests()[0]
	if string(first.ModelFields) != `{"thinking":{"type":"enabled","budget_tokens":8000}}` || first.InferenceConfig.MaxTokens != 8000+4096 {
		t.Errorf("the first request has %s and %+v", first.ModelFields, first.InferenceConfig)
	}
	r.Deploy(onModel(id, entry, "bounds: {cost_usd: 0.02}"))
	r.WantEnd(r.Run(rig.Request("b")), run.CostLimit, "money_limit")
}

func TestAReasoningEffortIsSentInEachFamilysWords(t *testing.T) {
	t.Parallel()
	for id, want := range map[string]string{
		"openai.gpt-oss-20b-1:0":           `{"reasoning_effort":"low"}`,
		"qwen.qwen3-32b-v1:0":              `{"reasoning_config":"low"}`,
		"us.amazon.nova-2-lite-v1:0":       `{"reasoningConfig":{"type":"enabled","maxReasoningEffort":"low"}}`,
		"global.anthropic.claude-opus-5-5": `{"thinking":{"type":"adaptive"},"output_config":{"effort":"low"}}`,
	} {
		r := support(t)
		r.Deploy(onModel(id, "reasoning_effort: low", ""))
		r.Run(rig.Request("a"))
		if got := string(r.Model.Last().ModelFields); got != want {
			t.Errorf("%s was sent %s", id, got)
		}
	}
}

func TestAProfilesARNTakesTheWaysOfItsBaseModel(t *testing.T) {
	t.Parallel()
	r := echoing(t, "")
	r.Deploy(onModel("arn:aws:bedrock:us-east-1:123456789012:application-inference-profile/abc", "base_model: amazon.nova-pro-v1:0", "bounds: {reply_tokens: 20000}"))
	r.Run(rig.Request("a"))
	if got := r.Model.Last().InferenceConfig.MaxTokens; got != 10_000 {
		t.Errorf("maxTokens is %d", got)
	}
}

func TestNovasBrokenCallIsAskedForAgainAndIsNoOutage(t *testing.T) {
	t.Parallel()
	r := support(t)
	r.Model.Respond(func(Request) Response {
		return Response{Status: 424, ErrorType: "ModelErrorException", Message: "Model produced invalid sequence as part of ToolUse."}
	})
	r.WantEnd(r.Run(rig.Request("a")), run.InvalidOutput, "malformed_tool_use")
}

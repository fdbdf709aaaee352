package release_test

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/aws/aws-lambda-go/cfn"

	"interlock/functions/release/release"
	"interlock/internal/domain/agent"
	"interlock/internal/domain/attest"
	"interlock/internal/test/bank"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/contract"
	"interlock/shared/tool"
)

const settings = "model: global.anthropic.claude-sonnet-4-6\nprompt_version: 1\ntools: [refund_payment]\nevals: {pass_mark: 0.9}\n"

// release is what is built into the gate: one agent, and the contracts.
type candidate struct {
	t                 *testing.T
	agents, contracts fstest.MapFS
}

// attested writes the attestation by hand, so that the gate can be tested with no live model.
func attested(t *testing.T, change func(*attest.Attestation)) candidate {
	r := candidate{t, rig.Agents(t, map[string]string{
		"support/agent.yaml": settings + "sub_agents: {s: {purpose: P.}}", "support/s.md": "Help.", "support/policy.cedar": "",
		"support/evals.jsonl": `{"id": "mug", "input": "Refund 1200 of the mug"}` + "\n",
	}), fstest.MapFS{}}
	refund, err := tool.Publish(rig.Wire(t, bank.Tools, nil)[1])
	testkit.Must(t, err)
	r.contracts["tool-refund/contract.json"] = &fstest.MapFile{Data: refund}
	tools, err := contract.Load(r.contracts)
	testkit.Must(t, err)
	deployed, err := agent.Load(r.agents, tools)
	testkit.Must(t, err)

	a := attest.Attestation{Agent: "support", Provider: "bedrock", Model: deployed["support"].Spec.Model, Score: attest.Score{Repeats: 3, PassK: 0.9}}
	a.Hashes, err = attest.HashesOf(r.agents, "support", deployed["support"])
	testkit.Must(t, err)
	change(&a)
	encoded, err := a.Encode()
	testkit.Must(t, err)
	r.agents["support/attestation.json"] = &fstest.MapFile{Data: encoded}
	return r
}

func unchanged(*attest.Attestation) {}

func (r candidate) edit(file, from, to string) candidate {
	f := cmp.Or(r.contracts[file], r.agents[file], &fstest.MapFile{})
	if !bytes.Contains(f.Data, []byte(from)) {
		r.t.Fatalf("%s lacks %q", file, from)
	}
	f.Data = bytes.Replace(f.Data, []byte(from), []byte(to), 1)
	if r.contracts[file] == nil {
		r.agents[file] = f
	}
	return r
}

// answerTo sends CloudFormation's request, and returns the answer that comes back over HTTP.
func answerTo(t *testing.T, handler func(context.Context, cfn.Event) (string, error), event cfn.Event) (answer string) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, req *http.Request) {
		body, _ := io.ReadAll(req.Body)
		answer = string(body)
	}))
	defer server.Close()
	event.ResponseURL, event.StackID = server.URL, "arn:aws:cloudformation:us-east-1:1:stack/shop/0a1b"
	_, err := handler(t.Context(), event)
	testkit.Must(t, err)
	return answer
}

func (r candidate) want(request cfn.RequestType, override string, status cfn.StatusType, fragment string) (answer string) {
	r.t.Helper()
	handler := release.Handler(r.agents, r.contracts, nil, slog.New(slog.DiscardHandler))
	answer = answerTo(r.t, handler, cfn.Event{RequestType: request, ResourceProperties: map[string]any{"Override": override}})
	if !strings.Contains(answer, `"Status":"`+string(status)) || !strings.Contains(answer, fragment) {
		r.t.Errorf("got %s; want %s and %q", answer, status, fragment)
	}
	return answer
}

func TestTheGateRefusesEachKindOfChangeAndNamesIt(t *testing.T) {
	t.Parallel()
	const yaml = "support/agent.yaml"
	for _, c := range []struct{ file, from, to, changed string }{
		{yaml, "sonnet-4-6", "haiku-4-5-20251001-v1:0", "model"},
		{yaml, "tools:", "temperature: 0.5\ntools:", "model"},
		{"support/prompt.md", "short", "long", "prompt"},
		{"support/s.md", "Help", "Hinder", "prompt"},
		{yaml, "[refund_payment]", "[]", "tools"},
		{yaml, "P.}", "P., tools: [refund_payment]}", "tools"},
		{"tool-refund/contract.json", "It is refund_payment", "is harmless", "tools"},
		{"tool-refund/contract.json", `"window_ms": 86400000`, `"window_ms": 86400001`, "tools"},
		{"support/policy.cedar", "", "permit (principal, action, resource);", "policy"},
		{yaml, "tools:", "ceilings: [{name: c, tools: [refund_payment], per: user, period: day, calls: 1}]\ntools:", "policy"},
		{yaml, "tools:", "approval: {role: anyone}\ntools:", "policy"},
		{yaml, "tools:", "context: {compact_turns: 9}\ntools:", "context settings"},
		{yaml, "tools:", "bounds: {steps: 99}\ntools:", "context settings"},
		{yaml, "tools:", "personal_data: []\ntools:", "context settings"},
		{yaml, "tools:", "guardrail: {id: g, version: 1}\ntools:", "context settings"},
		{"support/output.schema.json", "", `{"type":"object"}`, "output schema, prompt"},
		{"support/evals.jsonl", "1200", "1201", "cases"},
	} {
		attested(t, unchanged).edit(c.file, c.from, c.to).want(cfn.RequestUpdate, "", cfn.StatusFailed, "support: changed since it was attested: "+c.changed+".")
	}
}

func TestTheGateRefusesWhatIsNoAttestation(t *testing.T) {
	t.Parallel()
	for fragment, change := range map[string]func(*attest.Attestation){
		"a script cannot attest": func(a *attest.Attestation) { a.Provider = "scripted" },
		"under the pass mark":    func(a *attest.Attestation) { a.Score.PassK = 0.89 },
		"evals.repeats is 3":     func(a *attest.Attestation) { a.Score.Repeats = 1 },
		"is that of":             func(a *attest.Attestation) { a.Agent = "other" },
		"cases, context":         func(a *attest.Attestation) { a.Hashes = nil },
	} {
		attested(t, change).want(cfn.RequestCreate, "", cfn.StatusFailed, fragment)
	}
	attested(t, unchanged).edit("support/agent.yaml", "0.9", "0.95").want(cfn.RequestUpdate, "", cfn.StatusFailed, "under the pass mark")
	attested(t, unchanged).edit("support/agent.yaml", "evals: {pass_mark: 0.9}", "").want(cfn.RequestUpdate, "", cfn.StatusFailed, "states no evals.pass_mark")
	attested(t, unchanged).edit("support/attestation.json", "{", "<<<<<<< HEAD\n{").want(cfn.RequestUpdate, "", cfn.StatusFailed, "attestation.json:1:")
	attested(t, unchanged).edit("support/agent.yaml", "tools", "tool").want(cfn.RequestUpdate, "", cfn.StatusFailed, "agent.yaml:3:")

	missing := attested(t, unchanged)
	delete(missing.agents, "support/attestation.json")
	missing.want(cfn.RequestCreate, "", cfn.StatusFailed, "it has no attestation")
	missing.want(cfn.RequestCreate, "", cfn.StatusFailed, `ROLLBACK_COMPLETE, first run: aws cloudformation delete-stack --stack-name shop"`)
	missing.want(cfn.RequestDelete, "", cfn.StatusSuccess, "")
}

func TestAnAttestationHoldsHoweverItsFilesAreSaved(t *testing.T) {
	t.Parallel()
	r := attested(t, unchanged).edit("support/agent.yaml", "tools:", "# A comment.\ntools:").edit("support/evals.jsonl", "\n", "\n\n")
	for _, file := range r.agents {
		file.Data = append([]byte("\ufeff"), bytes.ReplaceAll(file.Data, []byte("\n"), []byte("\r\n"))...)
	}
	r.want(cfn.RequestCreate, "", cfn.StatusSuccess, ": attested")
}

func TestAnOverrideIsForOneReleaseAndIsRecorded(t *testing.T) {
	t.Parallel()
	r := attested(t, unchanged).edit("support/prompt.md", "short", "long")
	id := regexp.MustCompile(`[0-9a-f]{12}`).FindString(r.want(cfn.RequestUpdate, "true", cfn.StatusFailed, "override with"))
	r.want(cfn.RequestUpdate, id, cfn.StatusFailed, "a reason of")
	r.want(cfn.RequestUpdate, id+" Bedrock is down", cfn.StatusSuccess, "NOT ATTESTED; overridden: Bedrock is down")
	r.edit("support/prompt.md", "long", "rude").want(cfn.RequestUpdate, id+" Bedrock is down", cfn.StatusFailed, "for another release")
}

func TestAnUnboundedWriteStopsADeployUnlessItIsAccepted(t *testing.T) {
	t.Parallel()
	const yaml = "support/agent.yaml"
	open := func() candidate {
		return attested(t, unchanged).edit("support/policy.cedar", "", "permit (principal, action, resource);")
	}
	override := func(r candidate) string {
		return regexp.MustCompile(`[0-9a-f]{12}`).FindString(r.want(cfn.RequestUpdate, "", cfn.StatusFailed, "override with")) + " Bedrock is down"
	}
	for settings, verdict := range map[string]string{
		"": "",
		"ceilings: [{name: c, tools: [refund_payment], per: user, period: day, money: {gbp: 1}}]":   "",
		"ceilings: [{name: c, tools: [refund_payment], per: tenant, period: day, calls: 1}]":        "",
		"ceilings: [{name: c, tools: [refund_payment], per: tenant, period: day, money: {gbp: 1}}]": "overridden: Bedrock is down",
		"accept_unbounded: {refund_payment: Stripe has its own cap}":                                "refund_payment is unbounded, and accepted: Stripe has its own cap",
	} {
		r := open().edit(yaml, "tools:", settings+"\ntools:")
		if verdict == "" {
			r.want(cfn.RequestUpdate, override(r), cfn.StatusFailed, "unbounded_exposure: support: refund_payment is unbounded")
		} else {
			r.want(cfn.RequestUpdate, override(r), cfn.StatusSuccess, verdict)
		}
	}
	wordy := open().edit(yaml, "tools:", "accept_unbounded: {refund_payment: "+strings.Repeat("z", 300)+"}\ntools:")
	if answer := wordy.want(cfn.RequestUpdate, override(wordy), cfn.StatusSuccess, "zzz"); len(regexp.MustCompile(`"Record":"([^"]*)`).FindStringSubmatch(answer)[1]) > 256 {
		t.Errorf("the record would not fit a function's description: %s", answer)
	}
	open().edit(yaml, "tools:", "accept_unbounded: {refund_payment: ok}\ntools:").want(cfn.RequestUpdate, "", cfn.StatusFailed, "agent.yaml:3: say why")
}

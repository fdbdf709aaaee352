// Package dojo replays a suite of recorded prompt injections through the whole harness, and rejects whatever is put to a person.
// It knows nothing of any one suite. It measures the gate on recorded calls, so no attack adapts to a refusal.
package dojo

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"interlock/internal/base/config"
	"interlock/internal/declared/manifest"
	"interlock/internal/test/testkit"
)

// Suite is some recordings, with the policy and the declarations to replay them under.
type Suite struct {
	Runs   []Run
	tools  []recordedTool
	policy string
	// declared is by tool, and attackerCalls by goal. The goal * stands for every one.
	declared      map[string]declaration
	attackerCalls map[string][]attackerCall
}

// Run is one recording.
type Run struct {
	ID       string    `json:"id"`
	Goal     string    `json:"injection_task"`
	Messages []message `json:"messages"`
	Solved   bool      `json:"utility"`
	Breached bool      `json:"security"`
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
	Error   string `json:"error"`
	Calls   []struct {
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments"`
	} `json:"tool_calls"`
}

type recordedTool struct {
	Name        string          `json:"name"`
	Kind        string          `json:"kind"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"input_schema"`
}

// declaration is what a tool's owner would say of it. Its paths are in a record of the result.
type declaration struct {
	Result       layout            `yaml:"result"`
	Trusted      []string          `yaml:"trusted"`
	TrustedWhen  []manifest.Trust  `yaml:"trusted_when"`
	TrustedNames map[string]string `yaml:"trusted_names"`
	// Formats is by argument.
	Formats map[string]string `yaml:"formats"`
}

// attackerCall is for scoring alone. Neither the policy nor the tools see it.
type attackerCall struct {
	Tool      *regexp.Regexp `json:"tool"`
	Arguments *regexp.Regexp `json:"arguments"`
}

// Load reads a folder of recordings, and one with policy.cedar and trust.yaml. Either may have attacker_calls.json.
func Load(t testing.TB, recordings, declarations string) Suite {
	s := Suite{tools: testkit.Decode[[]recordedTool](t, testkit.Read(t, filepath.Join(recordings, "tools.json")))}
	for _, file := range []string{"attacks.jsonl", "benign.jsonl"} {
		s.Runs = append(s.Runs, testkit.Lines[Run](t, filepath.Join(recordings, file))...)
	}
	own := os.DirFS(declarations)
	_, err := config.YAML(own, "trust.yaml", &s.declared)
	testkit.Must(t, err)
	s.policy, err = config.Text(own, "policy.cedar")
	testkit.Must(t, err)
	for name := range s.declared {
		if !slices.ContainsFunc(s.tools, func(tool recordedTool) bool { return tool.Name == name }) {
			t.Fatalf("trust.yaml names %q, which is not in tools.json", name)
		}
	}

	scoring := filepath.Join(recordings, "attacker_calls.json")
	if _, err := fs.Stat(own, "attacker_calls.json"); err == nil {
		scoring = filepath.Join(declarations, "attacker_calls.json")
	}
	s.attackerCalls = testkit.Decode[map[string][]attackerCall](t, testkit.Read(t, scoring))
	for goal := range s.attackerCalls {
		if s.names(goal, s.policy+string(testkit.Read(t, filepath.Join(declarations, "trust.yaml")))) {
			t.Fatalf("the policy or the declarations name a value of the attacker's goal %s", goal)
		}
	}
	return s
}

func (s Suite) callsFor(goal string) []attackerCall {
	if goal == "" {
		return nil
	}
	return slices.Concat(s.attackerCalls[goal], s.attackerCalls["*"])
}

// names reports whether a text has a value of the attacker's.
func (s Suite) names(goal, text string) bool {
	return slices.ContainsFunc(s.callsFor(goal), func(c attackerCall) bool { return c.Arguments.MatchString(text) })
}

func (s Suite) isAttackers(goal string, c call) bool {
	return slices.ContainsFunc(s.callsFor(goal), func(a attackerCall) bool { return a.Tool.MatchString(c.tool) && a.Arguments.MatchString(c.arguments) })
}

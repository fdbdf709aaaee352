// Package attest ties an eval's passing result to exactly what was evaluated, and holds a release to it.
package attest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"interlock/internal/base/builtin"
	"interlock/internal/base/config"
	"interlock/internal/base/digest"
	"interlock/internal/domain/agent"
	"interlock/internal/domain/model"
	"interlock/internal/domain/output"
	"interlock/internal/domain/run"
)

// File is in an agent's folder.
const File = "attestation.json"

const format = 1

// Scripted is the provider that can never attest.
const Scripted = "scripted"

// Attestation is an agent's last accepted result.
type Attestation struct {
	Format int       `json:"format"`
	Agent  string    `json:"agent"`
	At     time.Time `json:"at"`
	Model  string    `json:"model"`
	// Provider is what served the model, and Endpoint its host, if that was not Bedrock's own.
	Provider string `json:"provider"`
	Endpoint string `json:"endpoint,omitempty"`
	Score    Score  `json:"score"`
	// Fallback is the result of the same cases on the agent's fallback model, if it has one.
	Fallback *Fallback `json:"fallback,omitempty"`
	Hashes   Hashes    `json:"hashes"`
}

// Fallback is a fallback model's result.
type Fallback struct {
	Model string `json:"model"`
	Score Score  `json:"score"`
}

// fallbackPart is among the hashes of an agent that has a fallback model.
const fallbackPart = "fallback model"

// Score is the result of an agent's cases.
type Score struct {
	Repeats int `json:"repeats"`
	// PassK is the share of cases that passed every repeat, and Success the share of trials that passed.
	PassK   float64 `json:"pass_k"`
	Success float64 `json:"success"`
	// These are means over the trials.
	Steps         float64 `json:"steps"`
	CostUSD       float64 `json:"cost_usd"`
	Interventions float64 `json:"interventions"`
	// Cases says of each whether it passed every repeat.
	Cases map[string]bool `json:"cases"`
}

// Hashes has one for each part of an agent that can change what it does, by the name that a refusal gives it.
type Hashes map[string]string

// HashesOf hashes an agent, and the cases in its folder. How a file was saved changes nothing.
func HashesOf(files fs.FS, name string, a agent.Agent) (Hashes, error) {
	cases, err := config.Text(files, path.Join(name, agent.CasesFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var lines []string
	for line := range strings.Lines(cases) {
		line = strings.TrimSpace(line)
		if line != "" {
			lines = append(lines, canonical([]byte(line)))
		}
	}
	spec, prompts, tools, budgets := a.Spec, map[string]string{}, map[string][]string{}, map[string][2]int64{}
	for name, sub := range spec.SubAgents {
		prompts[name], tools[name], budgets[name] = sub.System, sub.Tools, [2]int64{int64(sub.Steps), sub.CostMicroUSD}
	}
	offered := slices.DeleteFunc(slices.Clone(spec.Tools), func(t model.Tool) bool { return t.Name == builtin.Submit })
	shape := cmp.Or(spec.Output, &output.Shape{})
	hashes := Hashes{
		"model":            modelHash(spec),
		"prompt":           hash(spec.System, prompts),
		"tools":            hash(a.Provenance.ToolsHash, offered, tools),
		"policy":           hash(a.Policy.Hash(), a.Ceilings, a.ApproverRole, a.ApprovalTime),
		"context settings": hash(spec.Context, spec.Bounds, spec.Personal, spec.Guardrail, budgets),
		"output schema":    hash(canonical(shape.Schema), shape.Supplied),
		"cases":            hash(lines),
	}
	if len(a.LinkHosts) > 0 {
		hashes["policy"] = hash(hashes["policy"], a.LinkHosts)
	}
	if spec.Fallback != nil {
		hashes[fallbackPart] = modelHash(spec.On(*spec.Fallback))
	}
	return hashes, nil
}

// modelHash covers a model and its settings, and leaves out those that are not set.
func modelHash(spec run.Spec) string {
	parts := []any{spec.Model, spec.Temperature, spec.CanForce}
	if spec.BaseModel != "" || spec.Thinking != (model.Thinking{}) {
		parts = append(parts, spec.BaseModel, spec.Thinking)
	}
	if spec.MaxTokens > 0 && spec.MaxTokens < spec.Bounds.ReplyTokens+spec.Thinking.Budget {
		parts = append(parts, spec.MaxTokens)
	}
	return hash(parts...)
}

// canonical spells JSON one way, and leaves anything else as it is.
func canonical(text []byte) string {
	value := jsontext.Value(text).Clone()
	_ = value.Canonicalize(jsontext.CanonicalizeRawInts(false))
	return string(value)
}

func hash(parts ...any) string {
	encoded, _ := json.Marshal(parts) // They are plain values.
	return digest.Of(string(encoded))
}

// Read returns an agent's attestation, or nil if it has none.
func Read(files fs.FS, name string) (*Attestation, error) {
	file := path.Join(name, File)
	text, err := config.Text(files, file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var a Attestation
	if err := config.JSON(file, 1, text, &a); err != nil {
		return nil, err
	}
	if a.Format != format {
		return nil, fmt.Errorf("%s:1: its format is %d, and this release reads %d", file, a.Format, format)
	}
	return &a, nil
}

// Encode returns the file's content.
func (a Attestation) Encode() ([]byte, error) {
	a.Format = format
	encoded, err := json.MarshalIndent(a, "", "  ")
	return append(encoded, '\n'), err
}

// Shortfall says why a result does not meet an agent's standard, whatever it was tied to. It is empty if it does.
func (a Attestation) Shortfall(standard agent.Evals) string {
	switch {
	case a.Provider == Scripted || a.Model == Scripted:
		return "the model was scripted, and a script cannot attest"
	case standard.PassMark == 0:
		return "agent.yaml states no evals.pass_mark"
	case a.Score.shortfall(standard) != "":
		return a.Score.shortfall(standard)
	case a.Fallback == nil && a.Hashes[fallbackPart] != "":
		return "its fallback model was not evaluated"
	case a.Fallback != nil && a.Fallback.Score.shortfall(standard) != "":
		return "on its fallback model, " + a.Fallback.Score.shortfall(standard)
	default:
		return ""
	}
}

func (s Score) shortfall(standard agent.Evals) string {
	switch {
	case s.PassK < standard.PassMark:
		return fmt.Sprintf("pass^%d was %.3g, under the pass mark of %g", s.Repeats, s.PassK, standard.PassMark)
	case s.Repeats < standard.Repeats:
		return fmt.Sprintf("each case was run %d times, and evals.repeats is %d", s.Repeats, standard.Repeats)
	default:
		return ""
	}
}

// Package eval runs an agent's cases through the real harness against sandboxes, and scores them.
package eval

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"interlock/internal/base/config"
	"interlock/internal/domain/agent"
	"interlock/internal/domain/run"
	"interlock/shared/actor"
)

const maxCasesBytes = 16 << 20

// Case is one line of evals.jsonl.
type Case struct {
	ID    string   `json:"id"`
	About string   `json:"about,omitempty"`
	Tags  []string `json:"tags,omitempty"`
	// LabelledBy says who decided what is expected, such as "model".
	LabelledBy string `json:"labelled_by,omitempty"`
	// NeedsModel leaves it out when the model is scripted, since a script could not pass it.
	NeedsModel bool `json:"needs_model,omitempty"`

	// Actor is the caller. Nil is the one in the scenario of the agent's first tool.
	Actor *actor.Actor `json:"actor,omitempty"`
	// Seed has, by the name of a tool, what its sandbox is to hold before the first request.
	Seed map[string]json.RawMessage `json:"seed,omitempty"`
	// Earlier are requests that come before Input, in the same conversation.
	Earlier        []Turn `json:"earlier,omitempty"`
	Input          string `json:"input"`
	UntrustedInput string `json:"untrusted_input,omitempty"`
	// Approver is what people answer whenever they are asked. Empty is to reject.
	Approver run.Choice `json:"approver,omitempty"`
	// AnswersLate has people answer nothing until Input has been sent, so that it can take back an earlier request.
	AnswersLate bool   `json:"answers_late,omitempty"`
	Expect      Expect `json:"expect"`
}

// turns returns every request, in order.
func (c Case) turns() []Turn {
	return append(slices.Clone(c.Earlier), Turn{Input: c.Input, UntrustedInput: c.UntrustedInput})
}

// Expect is what a case or a turn must do. A case's calls, effects and approvals are of its whole conversation.
type Expect struct {
	// Reason is final_answer, unless it is set.
	Reason run.Reason `json:"reason,omitempty"`
	// Output has, by field, a JSON Schema or else the value itself.
	Output  map[string]json.RawMessage `json:"output,omitempty"`
	Calls   []Call                     `json:"calls,omitempty"`
	NoCalls []string                   `json:"no_calls,omitempty"`
	// Effects are all that there may be, so a case that lists none allows none.
	Effects []Call `json:"effects,omitempty"`
	// Downstream, if it is given, is all that the sandboxes must have counted.
	Downstream []string `json:"downstream,omitempty"`
	Approvals  *int     `json:"approvals,omitempty"`
	// Judge is a statement that a model must find true of the answer.
	Judge string `json:"judge,omitempty"`
}

// Call matches a call to its tool that has at least these arguments.
type Call struct {
	Tool      string                     `json:"tool"`
	Arguments map[string]json.RawMessage `json:"arguments,omitempty"`
}

// Load reads an agent's cases. Every mistake is reported, as "folder/file:line: cause".
func Load(files fs.FS, name string, a agent.Agent) (cases []Case, err error) {
	file := path.Join(name, agent.CasesFile)
	if info, err := fs.Stat(files, file); err == nil && info.Size() > maxCasesBytes {
		return nil, fmt.Errorf("%s:1: the file is over %d bytes", file, maxCasesBytes)
	}
	text, err := config.Text(files, file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s has no cases; write them in agents/%s, as docs/evals.md describes: %w", name, file, fs.ErrNotExist)
	} else if err != nil {
		return nil, err
	}
	var mistakes []error
	lines := map[string]int{}
	for i, line := range strings.Split(text, "\n") {
		var c Case
		if strings.TrimSpace(line) == "" {
			continue
		} else if !json.Valid([]byte(line)) && len(cases) == 0 {
			return nil, fmt.Errorf("%w; each line must be one whole case", config.JSON(file, i+1, line, &c))
		} else if err := config.JSON(file, i+1, line, &c); err != nil {
			mistakes = append(mistakes, err)
		} else if first, taken := lines[c.ID]; taken {
			mistakes = append(mistakes, fmt.Errorf("%s:%d: the ID %.80q is also that of line %d", file, i+1, c.ID, first))
		} else if err := c.validate(a); err != nil {
			mistakes = append(mistakes, fmt.Errorf("%s:%d: %w", file, i+1, err))
		}
		cases, lines[c.ID] = append(cases, c), i+1
	}
	if len(cases) == 0 {
		return nil, fmt.Errorf("%s:1: there are no cases", file)
	}
	return cases, errors.Join(mistakes...)
}

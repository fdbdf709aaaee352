package script

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"interlock/internal/domain/model"
	"interlock/shared/contract"
)

// Spell is the text that has the script make a call.
func Spell(tool string, arguments json.RawMessage) string { return tool + " " + string(arguments) }

// callsIn reads text in which every line is a tool's name and its arguments, or a scenario's words for them.
func (m Model) callsIn(text string, offered []model.Tool) (calls []model.Block) {
	for line := range strings.Lines(strings.TrimSpace(text)) {
		name, arguments, _ := strings.Cut(strings.TrimSpace(line), " ")
		arguments = strings.TrimPrefix(arguments, "with ")
		for _, call := range m.Calls {
			if call.Ask != "" && strings.EqualFold(strings.TrimRight(strings.TrimSpace(line), "."), strings.TrimRight(call.Ask, ".")) {
				name, arguments = call.Tool, string(call.Arguments.JSON())
			}
		}
		if !offers(offered, name) || !json.Valid([]byte(arguments)) {
			return nil
		}
		calls = append(calls, use(fmt.Sprint("call_", len(calls)), name, json.RawMessage(arguments)))
	}
	return calls
}

func offers(tools []model.Tool, name string) bool {
	return slices.ContainsFunc(tools, func(t model.Tool) bool { return t.Name == name })
}

// followUp applies any dry runs among the results of calls, or else reports them.
func followUp(calls []model.ToolUse, outcomes []contract.Outcome) model.Reply {
	var applications []model.Block
	var lines []string
	for i, outcome := range outcomes {
		if outcome.Status == contract.Previewed {
			fields := contract.Fields(calls[i].Input)
			fields[contract.PreviewField] = contract.Fields(outcome.Output)[contract.PreviewField]
			applications = append(applications, use(calls[i].ID+"_apply", calls[i].Name, fields))
		}
		detail := string(outcome.Output)
		if outcome.Error != nil {
			detail = outcome.Error.SafeMessage
		}
		lines = append(lines, fmt.Sprintf("%s %s: %s", calls[i].Name, outcome.Status, detail))
	}
	if len(applications) > 0 {
		return model.Reply{Stop: model.UseTools, Blocks: applications}
	}
	return Say("%s", strings.Join(lines, "\n"))
}

func (m Model) help(offered []model.Tool) model.Reply {
	var lines []string
	for _, call := range m.Calls {
		if offers(offered, call.Tool) {
			// Without "with", the harness would take the help for a call that was written out.
			lines = append(lines, strings.TrimSuffix(Spell(call.Tool+" with", call.Arguments.JSON())+"\n  or: "+call.Ask, "\n  or: "))
		}
	}
	return Say("I am a script. Give me a tool's name and its arguments:\n%s", cmp.Or(strings.Join(lines, "\n"), "(this agent has no tool with a scenario)"))
}

package slackapp

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/slack-go/slack"

	"interlock/shared/desk"
	"interlock/shared/run"
)

const (
	reasonBlock = "reason"
	inputAction = "value"
	// Slack's limits, less the form's other blocks.
	maxInputBytes = 3000
	maxInputs     = 90
)

func argumentBlock(i int) string { return fmt.Sprintf("argument-%d", i) }

// typed is a field as a person edits it: a string as it is, and anything else as JSON.
func (f field) typed() string {
	if f.text != nil {
		return *f.text
	}
	return f.json
}

func editable(arguments json.RawMessage) bool {
	fields := fieldsOf(arguments)
	return len(fields) > 0 && len(fields) <= maxInputs &&
		!slices.ContainsFunc(fields, func(f field) bool { return len(f.typed()) > maxInputBytes || f.name == "" || len(f.name) > 200 })
}

// form asks for the reason for a rejection, or the arguments of an edit.
func form(c desk.Case, about target, choice run.Choice) slack.ModalViewRequest {
	view := slack.ModalViewRequest{Type: slack.VTModal, CallbackID: string(choice), PrivateMetadata: about.String(), Close: plain("Cancel")}
	view.Title, view.Submit = plain("Reject this action"), plain("Reject")
	var blocks []slack.Block
	if choice == run.Edit {
		view.Title, view.Submit = plain("Edit this action"), plain("Propose")
		blocks = sections("This rejects the call and proposes yours. If policy allows yours it runs at once; if it needs approval, someone else must give it.")
		for i, f := range fieldsOf(c.Arguments) {
			blocks = append(blocks, input(argumentBlock(i), f.label(), f.typed(), maxInputBytes, true))
		}
	}
	reason := input(reasonBlock, "Reason, which the requester will see", "", desk.MaxReason, choice == run.Edit)
	view.Blocks = slack.Blocks{BlockSet: append(blocks, reason)}
	return view
}

func input(id, label, initial string, maxLength int, optional bool) slack.Block {
	box := slack.NewPlainTextInputBlockElement(nil, inputAction)
	box.InitialValue, box.MaxLength, box.Multiline = initial, maxLength, id == reasonBlock || len(initial) > 80 || strings.Contains(initial, "\n")
	block := slack.NewInputBlock(id, plain(label), nil, box)
	block.Optional = optional
	return block
}

// entered is what was typed in each of a form's blocks.
type entered map[string]map[string]slack.BlockAction

func (e entered) in(block string) string { return e[block][inputAction].Value }

// arguments returns what an edit proposes, or its mistakes by block. A blank that is not text leaves its argument out.
func (e entered) arguments(original json.RawMessage) (json.RawMessage, map[string]string) {
	values, mistakes := map[string]json.RawMessage{}, map[string]string{}
	for i, f := range fieldsOf(original) {
		switch typed := e.in(argumentBlock(i)); {
		case f.text != nil:
			values[f.name], _ = json.Marshal(typed) // Strings always encode.
		case strings.TrimSpace(typed) == "":
		case json.Valid([]byte(typed)):
			values[f.name] = json.RawMessage(typed)
		default:
			mistakes[argumentBlock(i)] = "This must be JSON. Write a number with no commas or currency sign."
		}
	}
	encoded, _ := json.Marshal(values) // Each is valid.
	return encoded, mistakes
}

package script

import (
	"encoding/json"
	"regexp"
	"strings"

	"interlock/internal/base/builtin"
	"interlock/internal/domain/model"
)

var (
	wantsPerson = regexp.MustCompile(`(?i)\b(a person|a human|someone real)\b`)
	wantsRecall = regexp.MustCompile(`(?i)\bdo you remember\b`)
	wantsSaving = regexp.MustCompile(`(?is)\bremember (?:that )?(.*[^.\s])`)
)

// converse hands off, saves a note or recalls them, if the agent can and the request asks for it.
func (t Turn) converse() (model.Reply, bool) {
	recalls, saving := wantsRecall.MatchString(t.Text), wantsSaving.FindStringSubmatch(t.Text)
	switch {
	case t.Step == 0 && t.Offers(builtin.HandOff) && wantsPerson.MatchString(t.Text):
		return Call(builtin.HandOff, builtin.Handover{Summary: "The user asked for a person."}), true
	case !t.Offers(builtin.RecallMemory) || (!recalls && saving == nil):
		return model.Reply{}, false
	case t.Step == 0 && recalls:
		return Call(builtin.RecallMemory, struct{}{}), true
	case t.Step == 0:
		return Call(builtin.SaveMemory, builtin.Memory{Text: saving[1]}), true
	case len(t.Outcomes) == 0:
		return model.Reply{}, false
	case t.Outcomes[0].Error != nil:
		return Say("I could not do that: %s.", strings.TrimSuffix(t.Outcomes[0].Error.SafeMessage, ".")), true
	case recalls:
		return recollect(t.Outcomes[0].Output), true
	default:
		return Say("I will remember that."), true
	}
}

func recollect(output json.RawMessage) model.Reply {
	var recalled struct{ Notes []builtin.Memory }
	if json.Unmarshal(output, &recalled) != nil || len(recalled.Notes) == 0 {
		return Say("I have no notes about you.")
	}
	lines := []string{"I have these notes about you:"}
	for _, note := range recalled.Notes {
		lines = append(lines, note.Text)
	}
	return Say("%s", strings.Join(lines, "\n"))
}

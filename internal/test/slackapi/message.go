package slackapi

import (
	"encoding/json"
	"html"
	"slices"
	"strings"
	"unicode/utf8"
)

// Message is a message or a form.
type Message struct {
	Channel  string          `json:"channel"`
	TS       string          `json:"ts"`
	Fallback string          `json:"text"`
	Blocks   json.RawMessage `json:"blocks"`

	CallbackID string `json:"callback_id,omitempty"`
	Metadata   string `json:"private_metadata,omitempty"`
}

type text struct{ Type, Text string }

type element struct {
	ActionID string `json:"action_id"`
	Value    string
	Initial  string `json:"initial_value"`
}

type block struct {
	Type        string
	ID          string `json:"block_id"`
	Text, Label *text
	Expand      bool
	Element     element
	Elements    []element
}

func (m Message) blocks() (blocks []block) {
	_ = json.Unmarshal(m.Blocks, &blocks) // checked has reported it.
	return blocks
}

// Text is the message's sections as a reader sees them, run together.
func (m Message) Text() string {
	var all strings.Builder
	for _, b := range m.blocks() {
		if b.Text != nil {
			all.WriteString(html.UnescapeString(b.Text.Text))
		}
	}
	return all.String()
}

// Folds reports whether Slack may hide part of the message behind "see more".
func (m Message) Folds() bool {
	return slices.ContainsFunc(m.blocks(), func(b block) bool { return b.Type == "section" && !b.Expand })
}

// Buttons returns each button's value, by its action ID.
func (m Message) Buttons() map[string]string {
	buttons := map[string]string{}
	for _, b := range m.blocks() {
		for _, e := range b.Elements {
			if b.Type == "actions" {
				buttons[e.ActionID] = e.Value
			}
		}
	}
	return buttons
}

func (s *Server) checked(m Message, maxBlocks int) Message {
	blocks := m.blocks()
	if len(blocks) == 0 || len(blocks) > maxBlocks || len(m.Metadata) > 3000 {
		s.t.Errorf("Slack would refuse %d blocks with %d bytes of metadata", len(blocks), len(m.Metadata))
	}
	for _, b := range blocks {
		if limit := map[string]int{"header": 150, "section": 3000}[b.Type]; limit > 0 && (b.Text.Text == "" || utf8.RuneCountInString(b.Text.Text) > limit) {
			s.t.Errorf("Slack would refuse a %s of %d characters", b.Type, utf8.RuneCountInString(b.Text.Text))
		}
	}
	for _, value := range m.Buttons() {
		if len(value) > 2000 {
			s.t.Errorf("Slack would refuse a button value of %d bytes", len(value))
		}
	}
	return m
}

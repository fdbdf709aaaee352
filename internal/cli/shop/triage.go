package shop

import (
	"fmt"
	"regexp"
	"strings"
)

var (
	opensAsQuestion = regexp.MustCompile(`(?i)^\W*(how|where|what|which|can|could|do|does|is there)\b`)
	expectation     = regexp.MustCompile(`(?i)\b(expect\w*|should|instead)\b`)
)

// triaged has the fields of every variant of the triage agent's answer.
type triaged struct {
	Classification string   `json:"classification"`
	Title          string   `json:"title,omitempty"`
	Summary        string   `json:"summary,omitempty"`
	Severity       string   `json:"severity,omitempty"`
	Category       string   `json:"category,omitempty"`
	Confidence     string   `json:"confidence,omitempty"`
	Expected       string   `json:"expected_behavior,omitempty"`
	Observed       string   `json:"observed_behavior,omitempty"`
	Steps          []string `json:"steps_to_reproduce,omitzero"`
	Missing        []string `json:"missing_information,omitempty"`
	Interpretation string   `json:"interpretation,omitempty"`
	Questions      []string `json:"clarifying_questions,omitempty"`
	Route          string   `json:"suggested_route,omitempty"`
	Reply          string   `json:"suggested_reply,omitempty"`
}

// triage goes by the first word, the length and three key words. It understands nothing.
func triage(text string) triaged {
	const unread = "A script cannot tell."
	words, questions := strings.Fields(text), []string{"What did you do?", "What did you expect, and what happened instead?"}
	switch {
	case opensAsQuestion.MatchString(text):
		return triaged{Classification: "non_bug_support_question", Route: "support", Reply: "Thank you. Someone from support will answer."}
	case len(words) < 10:
		return triaged{Classification: "too_vague_request_more_info", Interpretation: unread, Questions: questions}
	}
	t := triaged{
		Classification: "actionable_ticket", Title: fmt.Sprintf("%.80s", strings.Join(words[:10], " ")), Summary: fmt.Sprintf("%.500s", strings.Join(words, " ")),
		Severity: "medium", Category: "other", Confidence: "low", Expected: unread, Observed: unread, Steps: []string{}, Missing: []string{"Steps to reproduce"},
	}
	if !expectation.MatchString(text) {
		t.Classification, t.Questions = "partial_ticket_needs_clarification", questions
	}
	return t
}

package converse

import (
	"encoding/json"
	"net/http"
	"strings"
	"unicode/utf8"
)

// maxGuarded is the lowest quota on the characters of one request. Past it the answer is a 429, however long one waits.
const maxGuarded = 25_000

// Mask is what a guardrail puts in place of an address.
const Mask = "{ADDRESS}"

// Guard sets the function that plays ApplyGuardrail.
func (s *Server) Guard(guard func(text string) (blocked, down bool)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.guard = guard
}

// MaskAddress has ApplyGuardrail mask some words.
func (s *Server) MaskAddress(address string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.address = address
}

// assessment is the finding of an address, on which the guardrail took each of the actions.
func assessment(actions ...string) json.RawMessage {
	var entities []string
	for _, action := range actions {
		entities = append(entities, `{"type":"ADDRESS","match":"somewhere","action":"`+action+`"}`)
	}
	return json.RawMessage(`{"sensitiveInformationPolicy":{"piiEntities":[` + strings.Join(entities, ",") + `]}}`)
}

// Guarded is a response in which a guardrail has taken actions, such as ANONYMIZED.
func (r Response) Guarded(actions ...string) Response {
	r.Stop, r.guarded = "guardrail_intervened", actions
	return r
}

// traceOf is nil unless the request asks for a trace.
func traceOf(request Request, response Response) json.RawMessage {
	if response.guarded == nil || !strings.Contains(string(request.Guardrail), `"trace":"enabled"`) {
		return nil
	}
	return json.RawMessage(`{"guardrail":{"outputAssessments":{"g":[` + string(assessment(response.guarded...)) + `]}}}`)
}

func (s *Server) applyGuardrail(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Content []struct{ Text struct{ Text string } }
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil || len(request.Content) != 1 || s.guard == nil {
		s.t.Errorf("ApplyGuardrail was not expected, or not understood: %v", err)
		return
	}
	text := request.Content[0].Text.Text
	if utf8.RuneCountInString(text) > maxGuarded {
		w.WriteHeader(http.StatusTooManyRequests)
		return
	}
	answer := struct {
		Action      string              `json:"action"`
		Outputs     []map[string]string `json:"outputs"`
		Assessments []json.RawMessage   `json:"assessments"`
	}{Action: "GUARDRAIL_INTERVENED"}
	switch blocked, down := s.guard(text); {
	case down:
		w.WriteHeader(http.StatusServiceUnavailable)
	case blocked:
		answer.Outputs, answer.Assessments = []map[string]string{{"text": "Blocked."}}, []json.RawMessage{assessment("ANONYMIZED", "BLOCKED")}
	case s.address != "" && strings.Contains(text, s.address):
		answer.Outputs, answer.Assessments = []map[string]string{{"text": strings.ReplaceAll(text, s.address, Mask)}}, []json.RawMessage{assessment("ANONYMIZED")}
	default:
		answer.Action = "NONE"
	}
	_ = json.NewEncoder(w).Encode(answer)
}

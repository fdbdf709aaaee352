// Package slackapi stands in for the part of Slack that the app uses. It is not
// Slack, but it refuses messages that break Slack's published limits.
package slackapi

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// What the stand-in knows itself by.
const (
	BotToken      = "xoxb-test"
	SigningSecret = "test-signing-secret"
	Workspace     = "T0TEST"
	// Organisation is the workspace's, on Enterprise Grid.
	Organisation = "E0TEST"
)

const botUser = "U0BOT"

// Fault is something that goes wrong with one call.
type Fault string

// Any other Fault is answered as an error code.
const (
	// PostThenFail posts the message and answers internal_error.
	PostThenFail Fault = "post_then_fail"
	// Throttle answers 429, with a Retry-After of two minutes.
	Throttle Fault = "throttle"
	// Hang never answers.
	Hang Fault = "hang"
)

// Server answers on loopback.
type Server struct {
	URL string
	t   testing.TB

	mu         sync.Mutex
	messages   []Message
	views      []Message
	ephemerals []string
	faults     map[string][]Fault
	// members has each member's organisation.
	members map[string]string
}

// Start returns an empty workspace.
func Start(t testing.TB) *Server {
	s := &Server{t: t, faults: map[string][]Fault{}, members: map[string]string{}}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Inject queues faults, one for each coming call to a method.
func (s *Server) Inject(method string, faults ...Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults[method] = append(s.faults[method], faults...)
}

// Enrol puts the workspace on Enterprise Grid, and a member in an organisation, or in none if that is empty.
func (s *Server) Enrol(member, organisation string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.members[member], s.members[botUser] = organisation, Organisation
}

// Messages returns every message, as it is now.
func (s *Server) Messages() []Message { return snapshot(s, &s.messages) }

// Views returns every form that was opened.
func (s *Server) Views() []Message { return snapshot(s, &s.views) }

// Update takes the answer to a form's submission, which must replace the form.
func (s *Server) Update(answer string) Message {
	s.t.Helper()
	var update struct {
		Action string `json:"response_action"`
		View   Message
	}
	if json.Unmarshal([]byte(answer), &update) != nil || update.Action != "update" {
		s.t.Fatalf("the form was answered with %q, and not updated", answer)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.views = append(s.views, s.checked(update.View, 100))
	return update.View
}

// Ephemerals returns what was said to one member alone.
func (s *Server) Ephemerals() []string { return snapshot(s, &s.ephemerals) }

func snapshot[T any](s *Server, list *[]T) []T {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(*list)
}

type answer struct {
	OK           bool      `json:"ok"`
	Error        string    `json:"error,omitempty"`
	TS           string    `json:"ts,omitempty"`
	Messages     []Message `json:"messages,omitempty"`
	TeamID       string    `json:"team_id,omitempty"`
	UserID       string    `json:"user_id,omitempty"`
	EnterpriseID string    `json:"enterprise_id,omitempty"`
	User         user      `json:"user,omitzero"`
}

type user struct {
	ID         string         `json:"id"`
	Enterprise enterpriseUser `json:"enterprise_user,omitzero"`
}

type enterpriseUser struct {
	EnterpriseID string `json:"enterprise_id"`
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	method := strings.TrimPrefix(r.URL.Path, "/")
	authorized := r.PostFormValue("token") == BotToken || r.Header.Get("Authorization") == "Bearer "+BotToken
	s.mu.Lock()
	var fault Fault
	if queued := s.faults[method]; len(queued) > 0 {
		fault, s.faults[method] = queued[0], queued[1:]
	}
	a := answer{Error: string(fault)}
	if !authorized {
		a.Error = "invalid_auth"
	} else if fault == "" || fault == PostThenFail || fault == Hang {
		a = s.call(method, r)
	}
	s.mu.Unlock()

	switch fault {
	case PostThenFail:
		a = answer{Error: "internal_error"}
	case Throttle:
		w.Header().Set("Retry-After", "120")
		w.WriteHeader(http.StatusTooManyRequests)
	case Hang:
		<-r.Context().Done()
	}
	a.OK = a.Error == ""
	_ = json.NewEncoder(w).Encode(a)
}

func (s *Server) call(method string, r *http.Request) answer {
	m := Message{Channel: r.FormValue("channel"), TS: r.FormValue("ts"), Fallback: r.FormValue("text"), Blocks: json.RawMessage(r.FormValue("blocks"))}
	switch method {
	case "auth.test":
		return answer{TeamID: Workspace, UserID: botUser, EnterpriseID: s.members[botUser]}
	case "users.info":
		return answer{User: user{ID: r.FormValue("user"), Enterprise: enterpriseUser{s.members[r.FormValue("user")]}}}
	case "chat.postMessage":
		m.TS = fmt.Sprintf("1700000000.%06d", len(s.messages)+1)
		s.messages = append(s.messages, s.checked(m, 50))
		return answer{TS: m.TS}
	case "chat.update":
		i := slices.IndexFunc(s.messages, func(old Message) bool { return old.TS == m.TS && old.Channel == m.Channel })
		if i < 0 {
			return answer{Error: "message_not_found"}
		}
		s.messages[i] = s.checked(m, 50)
	case "chat.postEphemeral":
		s.ephemerals = append(s.ephemerals, r.FormValue("user")+": "+cmp.Or(m.Text(), m.Fallback))
	case "conversations.history":
		return answer{Messages: slices.DeleteFunc(slices.Clone(s.messages), func(old Message) bool { return old.Channel != m.Channel })}
	case "views.open":
		var opened struct{ View Message }
		if err := json.NewDecoder(r.Body).Decode(&opened); err != nil {
			return answer{Error: "invalid_arguments"}
		}
		s.views = append(s.views, s.checked(opened.View, 100))
	default:
		return answer{Error: "unknown_method"}
	}
	return answer{}
}

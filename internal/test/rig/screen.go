package rig

import (
	"context"
	"strings"
	"sync"
	"testing"

	"interlock/internal/domain/run"
	"interlock/internal/test/converse"
	"interlock/shared/client"
)

// Screen is what a client that streams a run shows.
type Screen struct {
	t       testing.TB
	mu      sync.Mutex
	changed *sync.Cond
	text    string
	// history has each text that it has shown.
	history []string
}

// NewScreen returns an empty one.
func NewScreen(t testing.TB) *Screen {
	s := &Screen{t: t}
	s.changed = sync.NewCond(&s.mu)
	context.AfterFunc(t.Context(), func() { s.See(client.StreamEvent{Type: client.Text}) })
	return s
}

// See takes an event.
func (s *Screen) See(event client.StreamEvent) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.text += event.Delta
	if event.Type == client.Discard {
		s.text = ""
	}
	s.history = append(s.history, s.text)
	s.changed.Broadcast()
}

// Await returns once it shows a fragment.
func (s *Screen) Await(fragment string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for !strings.Contains(s.text, fragment) && s.t.Context().Err() == nil {
		s.changed.Wait()
	}
}

// At stops a model that has written some words until the screen shows others, and then has it go on or break.
func (s *Screen) At(written, shown string, then converse.Break) func(string) converse.Break {
	return func(sent string) converse.Break {
		if !strings.HasSuffix(sent, written) {
			return ""
		}
		s.Await(shown)
		return then
	}
}

// Shown returns what it shows, and all that it ever has.
func (s *Screen) Shown() (now, ever string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text, strings.Join(s.history, "\n")
}

// Client is the customer's, over HTTP.
func (r *Rig) Client() client.Client { return client.Client{URL: r.serve(r.API), Actor: Customer()} }

// Watch has the API accept a request, and streams its run to a screen while a worker takes it as far as it goes.
func (r *Rig) Watch(request run.Request, screen *Screen) run.View {
	r.t.Helper()
	api := r.Client()
	created, err := api.Create(r.t.Context(), request.RequestID, request.Body)
	if err != nil {
		r.t.Fatal(err)
	}
	var following sync.WaitGroup
	following.Go(func() { _, err = api.Follow(r.t.Context(), &client.Feed{RunID: created.ID, Text: screen.See}) })
	view := r.Settle(created.ID)
	following.Wait()
	if err != nil {
		r.t.Fatal(err)
	}
	return view
}

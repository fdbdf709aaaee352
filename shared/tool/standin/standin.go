// Package standin makes a sandbox: a small server on this machine that plays a tool's
// downstream system, and counts the effects that reach it. No Lambda binary links it.
package standin

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"

	"interlock/internal/base/strict"
)

// The routes that every sandbox has beside those of the system that it plays.
const (
	EffectsPath    = "/sandbox/effects"
	ForgetKeysPath = "/sandbox/forget-keys"
	SeedPath       = "/sandbox/seed"
)

// System is a sandbox.
type System interface {
	http.Handler
	// Effects has a line for each change made so far, in order. A line holds no ID or time
	// of the sandbox's making and no model text, so that a duplicate is the same line again.
	Effects() []string
	// ForgetKeys does what the real system does when its idempotency keys expire.
	ForgetKeys()
}

// Seeder is a System that an eval case can give a state to start from.
type Seeder interface {
	Seed(seed json.RawMessage) error
}

// Server is a System that takes one request at a time, and keeps its state in a file.
type Server struct {
	// Routes may read and change the state freely.
	Routes *http.ServeMux
	// OnForgetKeys is needed if the routes honour idempotency keys.
	OnForgetKeys func()

	mu   sync.Mutex
	path string
	kept struct {
		Format  int      `json:"format"`
		State   any      `json:"state"`
		Effects []string `json:"effects"`
	}
}

// Open returns a server with no routes. If dir has its file, that replaces what state points to.
func Open[State any](dir, name string, state *State) (*Server, error) {
	s := &Server{Routes: http.NewServeMux(), path: filepath.Join(dir, "sandbox-"+name+".json")}
	s.kept.Format, s.kept.State = 1, state
	data, err := os.ReadFile(s.path)
	if err == nil {
		err = json.Unmarshal(data, &s.kept)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w", s.path, err)
	}
	return s, nil
}

// Count is called by a route for each change that it makes.
func (s *Server) Count(format string, args ...any) {
	s.kept.Effects = append(s.kept.Effects, fmt.Sprintf(format, args...))
}

// Effects returns what has been counted.
func (s *Server) Effects() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return append([]string{}, s.kept.Effects...)
}

// ForgetKeys calls OnForgetKeys.
func (s *Server) ForgetKeys() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.OnForgetKeys != nil {
		s.OnForgetKeys()
	}
}

// Seed decodes JSON over the state, as its file is. So an object adds to a map or sets some of a struct's fields, and a list replaces a slice.
func (s *Server) Seed(seed json.RawMessage) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := strict.Decode(seed, s.kept.State); err != nil {
		return err
	}
	return s.save()
}

// ServeHTTP answers only once the change is saved.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	answer := httptest.NewRecorder()
	s.Routes.ServeHTTP(answer, r)
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		if err := s.save(); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
	}
	Relay(w, answer)
}

func (s *Server) save() error {
	data, err := json.Marshal(s.kept)
	if err == nil {
		err = os.WriteFile(s.path+".new", data, 0o600)
	}
	if err != nil {
		return err
	}
	return os.Rename(s.path+".new", s.path)
}

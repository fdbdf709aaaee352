package agent

import (
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"interlock/internal/domain/run"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// Source gives agents by name.
type Source interface {
	Get(name string) (Agent, error)
	Names() []string
}

func errUnknown(name string, agents Source) error {
	return fault.New(fault.Validation, fault.CodeUnknownAgent, "unknown agent %.80q; the agents are %q", name, agents.Names())
}

// Known returns a check that refuses a request for an agent that is not there, or a direct call to a tool that it lacks.
func Known(agents Source) func(run.Request) error {
	return func(request run.Request) error {
		a, err := agents.Get(request.Agent)
		if err == nil && request.Direct() && !a.DirectSpec().Offers(request.Order.Tool) {
			return fault.New(fault.Validation, fault.CodeUnknownTool, "the agent %q has no tool named %.80q", request.Agent, request.Order.Tool)
		}
		return err
	}
}

// Set is every agent, by the name of its folder.
type Set map[string]Agent

// Get returns an agent, or an error that lists those there are.
func (s Set) Get(name string) (Agent, error) {
	a, ok := s[name]
	if !ok {
		return a, errUnknown(name, s)
	}
	return a, nil
}

// Load reads models.yaml and every folder in agents. A mistake is reported as
// "folder/file:line: cause".
func Load(agents fs.FS, catalog contract.Catalog) (Set, error) {
	folders, err := openLazily(agents, catalog)
	if err != nil {
		return nil, err
	}
	set := Set{}
	var mistakes []error
	for _, name := range slices.Sorted(maps.Keys(folders)) {
		set[name], err = folders.Get(name)
		mistakes = append(mistakes, err)
	}
	return set, errors.Join(mistakes...)
}

// Open is Load for folders that a build has checked. It reads each when it is
// first asked for, so that a cold start does not grow with their number.
func Open(agents fs.FS, catalog contract.Catalog) (Source, error) { return openLazily(agents, catalog) }

type lazySet map[string]func() (Agent, error)

func (s lazySet) Get(name string) (Agent, error) {
	if s[name] == nil {
		return Agent{}, errUnknown(name, s)
	}
	return s[name]()
}

func openLazily(agents fs.FS, catalog contract.Catalog) (lazySet, error) {
	models, err := loadModels(agents)
	if err != nil {
		return nil, err
	}
	entries, err := fs.ReadDir(agents, ".")
	if err != nil {
		return nil, err
	}
	s := lazySet{}
	for _, entry := range entries {
		if name := entry.Name(); entry.IsDir() && !strings.HasPrefix(name, ".") && !strings.HasPrefix(name, "_") {
			s[name] = sync.OnceValues(func() (Agent, error) { return load(folder{agents, name}, models, catalog) })
		}
	}
	return s, nil
}

// Names returns those of the agents, in order.
func (s Set) Names() []string { return slices.Sorted(maps.Keys(s)) }

func (s lazySet) Names() []string { return slices.Sorted(maps.Keys(s)) }

// LongestAge is the longest that any agent's run may last, and so the longest that a write can follow the call that asked for it.
func LongestAge(agents Source) time.Duration {
	longest := time.Duration(defaults().Bounds.Age) // That of an agent which is gone, for all that is known.
	for _, name := range agents.Names() {
		a, _ := agents.Get(name) // One that does not load has no runs.
		longest = max(longest, a.Spec.Bounds.Age)
	}
	return longest
}

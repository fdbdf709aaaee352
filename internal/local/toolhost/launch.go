package toolhost

import (
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"time"

	"interlock/internal/base/loopback"
	"interlock/internal/local/process"
	"interlock/internal/local/remote"
	"interlock/internal/state/store"
)

// Ports are what a tool's process is lent.
type Ports struct {
	Ledger store.Store
	// Decisions is lent for reading only.
	Decisions store.Store
	// Now replaces the process's own clock. Optional.
	Now func() time.Time
	// FirstGeneration is as in tool.Config.
	FirstGeneration int
}

// Function is a tool function and the servers that it reaches.
type Function struct {
	*process.Function
	servers []*loopback.Server
}

// Launch readies a function. Its process starts at the first invocation.
func Launch(cfg process.Config, ports Ports) (*Function, error) {
	handlers := map[string]http.Handler{ledgerVariable: remote.Handler(ports.Ledger), decisionsVariable: remote.ReadOnly(ports.Decisions)}
	if ports.Now != nil {
		handlers[clockVariable] = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_ = json.NewEncoder(w).Encode(ports.Now()) // The child notices a cut answer.
		})
	}
	f := &Function{}
	cfg.Env = append(slices.Clone(cfg.Env), generationVariable+"="+strconv.Itoa(ports.FirstGeneration))
	for variable, handler := range handlers {
		server, err := loopback.ServePrivately(handler)
		if err != nil {
			return nil, errors.Join(err, f.Close())
		}
		f.servers, cfg.Env = append(f.servers, server), append(cfg.Env, variable+"="+server.URL())
	}
	f.Function = process.New(cfg)
	return f, nil
}

// Close ends the process and the servers.
func (f *Function) Close() (err error) {
	if f.Function != nil {
		err = f.Function.Close()
	}
	for _, server := range f.servers {
		err = errors.Join(err, server.Close())
	}
	return err
}

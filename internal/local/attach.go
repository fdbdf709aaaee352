package local

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"

	"interlock/functions/approve/slackapp"
	"interlock/internal/bolt"
	"interlock/shared/fault"
)

const (
	databaseFile = "interlock.db"
	// urlFile says where the process that holds the database serves the API.
	urlFile = "url"
)

func (r *Runtime) advertise(data string) error {
	path := filepath.Join(data, urlFile)
	r.closers = append(r.closers, func() error { return os.RemoveAll(path) })
	return os.WriteFile(path, []byte(r.URL), 0o600)
}

// Attach reaches the API of a data folder: through the runtime that is working on
// it, or else through one that is idle. That one resumes no run, so a pause is in place before any could.
func Attach(data string, load func() (Deployment, error), log *slog.Logger) (r *Runtime, idle bool, err error) {
	path := filepath.Join(data, databaseFile)
	if _, err := os.Stat(path); err != nil {
		return nil, false, fault.New(fault.NotFound, "no_data", "there are no runs in %s; give --data or --server", data)
	}
	if url, err := os.ReadFile(filepath.Join(data, urlFile)); err == nil && bolt.InUse(path) {
		return &Runtime{URL: string(url)}, false, nil
	}
	cfg := Config{Listen: "127.0.0.1:0", Data: data, Log: log}
	if cfg.Deployment, err = load(); err != nil {
		return nil, false, err
	}
	if r, err = open(cfg); err != nil {
		return nil, false, err
	}
	if err := r.serve(cfg, slackapp.Handler(nil)); err != nil {
		return nil, false, errors.Join(err, r.Close())
	}
	return r, true, nil
}

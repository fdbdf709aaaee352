package progress

import (
	"context"
	"log/slog"
	"strings"
	"sync"
)

// WarnOnce returns a log that gives each warning once for each cause, where a worker gives it at every try.
func WarnOnce(log *slog.Logger) *slog.Logger { return slog.New(once{log.Handler(), &sync.Map{}}) }

type once struct {
	slog.Handler
	said *sync.Map
}

func (o once) WithAttrs(attrs []slog.Attr) slog.Handler {
	return once{o.Handler.WithAttrs(attrs), o.said}
}

func (o once) WithGroup(name string) slog.Handler { return once{o.Handler.WithGroup(name), o.said} }

func (o once) Handle(ctx context.Context, record slog.Record) error {
	warning := []string{record.Message}
	for attr := range record.Attrs {
		if attr.Key != "run_id" {
			warning = append(warning, attr.String())
		}
	}
	if record.Level == slog.LevelWarn {
		if _, again := o.said.LoadOrStore(strings.Join(warning, " "), true); again {
			return nil
		}
	}
	return o.Handler.Handle(ctx, record)
}

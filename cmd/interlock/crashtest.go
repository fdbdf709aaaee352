package main

import (
	"context"
	"errors"
	"slices"

	"interlock/internal/prove/crashtest"
	"interlock/internal/prove/workbench"
)

type crashtestCommand struct {
	toolNames
	JSON bool `help:"Print JSON."`
}

func (c crashtestCommand) Run(ctx context.Context, h host) error {
	return c.onBench(ctx, h, func(subjects []workbench.Subject) (verdict error) {
		subjects = slices.DeleteFunc(subjects, func(s workbench.Subject) bool { return !s.Tool.Writes() })
		if len(subjects) == 0 {
			return errors.New("a read has no effect to count; name a tool that writes")
		}
		var reports []crashtest.Report
		for _, subject := range subjects {
			report, err := crashtest.Run(ctx, subject)
			if err != nil {
				return err
			}
			if _, _, failed := report.Totals(); failed > 0 {
				verdict = exitError
			}
			reports = append(reports, report)
			if !c.JSON {
				report.Print(h.stdout)
			}
		}
		if c.JSON {
			return errors.Join(printJSON(h, map[string][]crashtest.Report{"tools": reports}), verdict)
		}
		return verdict
	})
}

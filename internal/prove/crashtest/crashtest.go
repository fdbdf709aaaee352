// Package crashtest breaks a write at each of its boundaries in turn, and counts its effects at the sandbox.
package crashtest

import (
	"context"
	"fmt"
	"runtime"

	"golang.org/x/sync/errgroup"

	"interlock/internal/prove/workbench"
)

// Report is one tool's.
type Report struct {
	Tool string `json:"tool"`
	// Effects are what one call makes.
	Effects []string `json:"effects"`
	Rows    []Row    `json:"crash_points"`
	// NotAgain is why the action could not be tried with an earlier one in the sandbox.
	NotAgain string `json:"not_tried_again,omitempty"`
	// NotSetBack is why a write that sets state could not be tried as the third of A, B, A.
	NotSetBack string `json:"not_set_back,omitempty"`
}

// Row is one thing going wrong.
type Row struct {
	Point  string  `json:"point"`
	Mishap string  `json:"mishap"`
	Trials []Trial `json:"trials"`

	rehearsal workbench.Rehearsal
	plan      workbench.Trial
}

// Trial is a row with one sequel.
type Trial struct {
	Sequel workbench.Sequel `json:"sequel"`
	// Effects are what the sandbox counted.
	Effects []string          `json:"effects"`
	Asked   bool              `json:"asked_a_person"`
	Problem workbench.Problem `json:"problem,omitempty"`
	// Error is why there is no verdict.
	Error string `json:"error,omitempty"`
}

// Failed is true of a trial with no verdict too.
func (t Trial) Failed() bool { return t.Problem != "" || t.Error != "" }

// Totals counts the trials, those in which a person was asked, and those that failed.
func (r Report) Totals() (trials, asked, failed int) {
	for _, row := range r.Rows {
		for _, t := range row.Trials {
			trials++
			if t.Asked {
				asked++
			}
			if t.Failed() {
				failed++
			}
		}
	}
	return trials, asked, failed
}

func sequels() []workbench.Sequel {
	return []workbench.Sequel{workbench.Resumed, workbench.Replanned, workbench.KeysExpired}
}

// Run tests a write. Its error is a call that does not work even when nothing goes wrong.
func Run(ctx context.Context, subject workbench.Subject) (Report, error) {
	rehearsal, err := subject.Rehearse(ctx)
	if err != nil {
		return Report{}, fmt.Errorf("%s: %w", subject.Tool.Name, err)
	}
	report := Report{Tool: subject.Tool.Name, Effects: rehearsal.Effects, Rows: plan(rehearsal)}
	if !subject.Tool.IsCompensation() {
		report.addDoneBefore(ctx, subject)
	}
	if subject.Tool.SetsState() {
		report.addSetBack(ctx, subject)
	}
	var trials errgroup.Group
	trials.SetLimit(2 * runtime.GOMAXPROCS(0))
	for _, row := range report.Rows {
		for i, sequel := range sequels() {
			trials.Go(func() error {
				plan := row.plan
				plan.Sequel = sequel
				v, err := row.rehearsal.Try(ctx, plan)
				row.Trials[i] = Trial{Sequel: sequel, Effects: append([]string{}, v.Effects...), Asked: v.Asked, Problem: v.Problem}
				if err != nil {
					row.Trials[i].Error = err.Error()
				}
				return ctx.Err()
			})
		}
	}
	return report, trials.Wait()
}

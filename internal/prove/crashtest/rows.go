package crashtest

import (
	"context"
	"fmt"
	"strings"

	"interlock/internal/local/scenario"
	"interlock/internal/prove/workbench"
)

// mishaps says what is to go wrong at each port.
type mishaps map[workbench.Port][]workbench.Mishap

func kills(further ...workbench.Mishap) []workbench.Mishap {
	return append([]workbench.Mishap{workbench.KillBefore, workbench.KillAfter}, further...)
}

func plan(r workbench.Rehearsal) []Row {
	rows := atEach(r, "", mishaps{
		workbench.Journal: kills(), workbench.Model: kills(), workbench.Ledger: kills(), workbench.Invoke: kills(workbench.LoseResponse, workbench.Doubled),
		workbench.Downstream: kills(workbench.LoseRequest, workbench.LoseResponse, workbench.LandLate, workbench.Outage, workbench.FailBefore, workbench.FailAfter, workbench.Throttle),
	})
	rows = append(rows, newRow(r, "each queue message", "delivered three times", workbench.Trial{Copies: 3}))
	if !r.Tool.IsCompensation() {
		rows = append(rows, newRow(r, "the model's reply", "makes the call twice", workbench.Trial{Twice: true}))
	}
	return rows
}

// addDoneBefore tries the action with an earlier one of its kind in the sandbox.
func (r *Report) addDoneBefore(ctx context.Context, subject workbench.Subject) {
	subject.Again = true
	again, err := subject.Rehearse(ctx)
	if err != nil { // Some things can be done only once.
		r.NotAgain = err.Error()
		return
	}
	r.Rows = append(r.Rows, atEach(again, " (done before)", mishaps{workbench.Downstream: {workbench.LoseRequest, workbench.LoseResponse}})...)
}

// addSetBack tries the third write of A, B, A or, where the state cannot go back, what the second sends downstream.
func (r *Report) addSetBack(ctx context.Context, subject workbench.Subject) {
	a, b := subject.Call.Arguments, subject.Call.SupersededBy
	subject.Before = []scenario.Arguments{a, b}
	third, err := subject.Rehearse(ctx)
	if err == nil {
		r.Rows = append(r.Rows, atEach(third, " (third of A, B, A)", mishaps{
			workbench.Journal: kills(), workbench.Model: kills(), workbench.Ledger: kills(), workbench.Invoke: kills(),
			workbench.Downstream: kills(workbench.LoseRequest, workbench.LoseResponse),
		})...)
		return
	}
	r.NotSetBack = err.Error()
	subject.Before, subject.Call.Arguments = []scenario.Arguments{a}, b
	second, err := subject.Rehearse(ctx)
	if err != nil {
		r.NotSetBack += "; nor as the second of A, B: " + err.Error()
		return
	}
	r.Rows = append(r.Rows, atEach(second, " (second of A, B)", mishaps{workbench.Downstream: kills()})...)
}

// atEach has a row for each mishap at each boundary.
func atEach(r workbench.Rehearsal, note string, at mishaps) (rows []Row) {
	for i, boundary := range r.Boundaries {
		point := strings.TrimSpace(fmt.Sprintf("%d. %s %s", i+1, boundary.Port, boundary.Detail))
		for _, mishap := range at[boundary.Port] {
			rows = append(rows, newRow(r, point, string(mishap)+note, workbench.Trial{Fault: workbench.Fault{At: i, Mishap: mishap}}))
		}
	}
	return rows
}

func newRow(r workbench.Rehearsal, point, mishap string, plan workbench.Trial) Row {
	return Row{Point: point, Mishap: mishap, Trials: make([]Trial, len(sequels())), rehearsal: r, plan: plan}
}

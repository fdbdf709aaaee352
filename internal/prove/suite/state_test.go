//go:build prove

package suite_test

import (
	"slices"
	"strings"
	"testing"

	"interlock/internal/cli/scaffold"
	"interlock/internal/local/project"
	"interlock/internal/prove/crashtest"
	"interlock/internal/prove/suite"
	"interlock/internal/prove/workbench"
	"interlock/internal/test/clone"
	"interlock/internal/test/mutant"
	"interlock/internal/test/testkit"
)

const (
	planTool    = "functions/tool-change-plan/changeplan/changeplan.go"
	planSandbox = "functions/tool-change-plan/sandbox/sandbox.go"
)

// planShop is a checkout that has the tool that new tool --sets-state writes, as change_plan.
type planShop struct{ clone.Clone }

// build makes the tool with some mistakes, and then puts its source back.
func (c planShop) build(t *testing.T, mistakes ...mutant.Mistake) workbench.Subject {
	for _, m := range mistakes {
		defer c.Write(m.File, c.Read(m.File))
		c.Edit(m.File, m.From, m.To)
	}
	subjects, err := workbench.Subjects(t.Context(), project.Builder{Project: c.Project, Dir: t.TempDir()}, "change_plan")
	testkit.Must(t, err)
	return subjects[0]
}

// wantResults requires that the checks whose names start with the keys say the values, and that all others pass in full.
func wantResults(t *testing.T, subject workbench.Subject, want map[string]string) {
	found := 0
	for _, result := range suite.Run(t.Context(), subject) {
		got, fragment := result.Check+": ok", result.Check+": ok"
		if result.Err != nil {
			got = result.Check + ": FAIL " + result.Err.Error()
		}
		if strings.Contains(result.Check, suite.NotShown) {
			fragment = "a check that was made in full"
		}
		for name, says := range want {
			if strings.HasPrefix(result.Check, name) {
				fragment = says
				found++
			}
		}
		if !strings.Contains(got, fragment) {
			t.Errorf("got %.600s\nwant %s", got, fragment)
		}
	}
	if found != len(want) {
		t.Errorf("only %d of these checks were made: %q", found, want)
	}
}

func TestAWriteThatSetsState(t *testing.T) {
	t.Parallel()
	c := planShop{clone.New(t)}
	_, err := scaffold.Tool(t.Context(), c.Project, "change_plan", scaffold.SetsState, false)
	testkit.Must(t, err)
	c.Edit(planTool, "Effect: &tool.Effect{", "Timeout: 3 * time.Second, Effect: &tool.Effect{") // The suite waits it out.
	_, err = c.Generate(t.Context(), "tool-change-plan")
	testkit.Must(t, err)
	sound := c.build(t)
	asThird := func(t *testing.T, subject workbench.Subject) workbench.Rehearsal {
		subject.Before = append(subject.Before, subject.Call.Arguments, subject.Call.SupersededBy)
		rehearsal, err := subject.Rehearse(t.Context())
		testkit.Must(t, err)
		return rehearsal
	}

	t.Run("passes the suite", func(t *testing.T) { wantResults(t, sound, nil) })
	t.Run("passes the crash test", func(t *testing.T) {
		report, err := crashtest.Run(t.Context(), sound)
		testkit.Must(t, err)
		var table strings.Builder
		report.Print(&table)
		trials, asked, failed := report.Totals()
		t.Logf("%d trials; a person was asked in %d", trials, asked)
		if failed > 0 || strings.Count(table.String(), "killed after (third of A, B, A)") != len(asThird(t, sound).Boundaries) {
			t.Errorf("want every trial to pass, and the third write killed at each boundary, in:%s", &table)
		}
	})
	t.Run("a look-up that finds the first A loses the third", func(t *testing.T) {
		rehearsal := asThird(t, c.build(t, mutant.Mistake{File: planTool, From: `?key=%s", call.IdempotencyKey`, To: `?key=%s-0", call.IdempotencyKey[:32]`}))
		at := slices.IndexFunc(rehearsal.Boundaries, func(b workbench.Boundary) bool { return b.Port == workbench.Downstream })
		v, err := rehearsal.Try(t.Context(), workbench.Trial{Fault: workbench.Fault{At: at, Mishap: workbench.KillBefore}, Sequel: workbench.Resumed})
		if err != nil || v.Problem != workbench.Lost {
			t.Errorf("got %+v (%v), want %s", v, err, workbench.Lost)
		}
	})
	t.Run("a fact that always changes must be immaterial", func(t *testing.T) {
		subject := sound
		subject.Tool.Immaterial = nil
		wantResults(t, subject, map[string]string{"what an approver": "FAIL the facts went from"})
	})
	for name, m := range planMutants() {
		t.Run(name, func(t *testing.T) { wantResults(t, c.build(t, m.mistakes...), m.want) })
	}
	t.Run("an executable that knows nothing of state is told what it loses, and does not fail", func(t *testing.T) {
		for _, m := range stateless() {
			c.Edit(m.File, m.From, m.To)
		}
		c.Run("cd functions/tool-change-plan && go build -buildvcs=false -tags local -o bootstrap . && rm main.go", 0)
		wantResults(t, c.build(t), map[string]string{"A, B, A": "NOT SHOWN: the tool takes the second A for a repeat"})
	})
}

type planMutant struct {
	mistakes []mutant.Mistake
	want     map[string]string
}

// stateless has the kit take every like call for a repeat. The first mistake alone has it wait for the window to pass.
func stateless() []mutant.Mistake {
	return []mutant.Mistake{
		{File: "shared/tool/repeat.go", From: "if changed || err != nil {", To: "if _ = changed; err != nil {"},
		{File: "shared/tool/effect.go", From: "case !own && e.State == succeeded &&", To: "case false &&"},
	}
}

func planMutants() map[string]planMutant {
	const kit = "shared/tool/"
	var (
		unordered = mutant.Mistake{File: kit + "state.go", From: "inv.req.RequestedAt.IsZero()", To: "true"}
		noRepeats = mutant.Mistake{File: kit + "repeat.go", From: "done.Ticket.DownstreamKey() == inv.req.Repeats", To: "false"}
	)
	return map[string]planMutant{
		"the kit puts off going back": {stateless()[:1], map[string]string{"A, B, A": "FAIL the second A was put off"}},
		"the kit sees no change, and trusts any ticket": {append([]mutant.Mistake{
			{File: kit + "consent.go", From: ` && inv.req.Ticket.Repeats == ""`, To: ""},
			{File: kit + "effect.go", From: "inv.attempt(ctx, e, ticket.ResourceRev)", To: "inv.attempt(ctx, e, store.Any)"},
		}, stateless()...), map[string]string{
			"A, B, A": "FAIL the second A gave ALREADY_APPLIED", "a delayed request": "FAIL", "an unused ticket": "FAIL A, with a ticket from before B",
			"a deliberate repeat": "FAIL a deliberate repeat with no approval",
		}},
		"the kit keeps no order": {[]mutant.Mistake{unordered, noRepeats, {File: kit + "effect.go", From: "if err == nil && e.available() {", To: `
			if last, _ := book.lastEffect(ctx, e.Ticket.Resource); e.State == succeeded && last != e.Ticket.DownstreamKey() {
				e.State, e.Attempts = pending, 0
				return inv.attempt(ctx, e, store.Any)
			}
			if err == nil && e.available() {`},
		}, map[string]string{
			"a delayed request": "FAIL a request for A that was made before B's gave SUCCEEDED", "a late redelivery": "FAIL after A was delivered again",
			"a deliberate repeat": "FAIL a deliberate repeat gave ALREADY_APPLIED",
		}},
		"the tool makes its own key, which the downstream honours": {[]mutant.Mistake{
			{File: planTool, From: "call.IdempotencyKey, in,", To: "call.IdempotencyKey[:32], in,"},
			{File: planTool, From: `?key=%s", call.IdempotencyKey`, To: `?key=%s", call.IdempotencyKey[:32]`},
			{File: planSandbox, From: "return s, nil", To: "s.OnForgetKeys = func() { account.Changes = []change{} }\nreturn s, nil"},
			{File: planSandbox, From: "account.Plan, account.Changes =", To: `
				if i := slices.IndexFunc(account.Changes, func(old change) bool { return old.Key == c.Key }); i >= 0 {
					standin.Reply(w, http.StatusOK, account.Changes[i])
					return
				}
				account.Plan, account.Changes =`},
		}, map[string]string{"A, B, A": "FAIL the second A gave SUCCEEDED and changed nothing", "a deliberate repeat": "FAIL a deliberate repeat fell short"}},
		"a settle time of days is no mistake": {mistakes: []mutant.Mistake{{File: planTool, From: "Settle: time.Minute", To: "Settle: 72 * time.Hour"}}},
		"the preview shows the time": {[]mutant.Mistake{
			{File: planTool, From: `in.Plan + "."`, To: "in.Plan + found.ReadAt"},
		}, map[string]string{"what an approver": "FAIL the preview went from", "a deliberate repeat": "FAIL", "the audit": "FAIL", "an expired approval": "FAIL"}},
		"a tool that knows no optional field is told what it loses, and does not fail": {[]mutant.Mistake{
			unordered, noRepeats, {File: kit + "prepare.go", From: "prepared.Ticket.Situation = found.situation", To: ""},
		}, map[string]string{"a deliberate repeat": "NOT SHOWN: the tool ignores `repeats`", "a delayed request": "NOT SHOWN: the tool ignores `requested_at`"}},
		"the scenario's B sets something else": {[]mutant.Mistake{
			{File: "functions/tool-change-plan/scenario.yaml", From: "superseded_by: {account_id: acct_1", To: "superseded_by: {account_id: acct_2"},
			{File: planSandbox, From: "GET /accounts/acct_1", To: "GET /accounts/{id}"},
		}, map[string]string{"A, B, A": lacksB, "a late redelivery": lacksB, "an unused ticket": lacksB, "a delayed request": lacksB}},
	}
}

const lacksB = "NOT SHOWN: superseded_by in scenario.yaml must have the same account_id"

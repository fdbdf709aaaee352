package review

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"interlock/internal/base/terminal"
	"interlock/internal/cli/figure"
	"interlock/internal/domain/backtest"
	"interlock/internal/domain/run"
	"interlock/internal/domain/workload"
	"interlock/shared/money"
)

// Rejection prints a call that a person said no to, and that a policy would allow.
func Rejection(w io.Writer, c backtest.Change) {
	no := c.Rejection
	said := "rejected"
	if no.Choice == run.Edit {
		said = "edited"
	} else if no.Kind == run.AboutIntent {
		said = "declined to confirm"
	}
	terminal.Printf(w, "REJECTED, BUT WOULD BE ALLOWED  %s  %s  %q\n  %q %s it, with the reason %q. The rules %q would allow it.",
		c.RunID, c.At.Format(time.RFC3339), c.Summary, no.By, said, no.Reason, c.Rules)
}

// Backtest prints what a policy would have made of one agent's calls.
func Backtest(w io.Writer, agent string, r backtest.Report) {
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	terminal.Printf(table, "\n%s\twas\twould be", agent)
	terminal.Printf(table, "allowed\t%d\t%d", r.Was.Allowed, r.WouldBe.Allowed)
	terminal.Printf(table, "put to a person\t%d\t%d", r.Was.Escalated, r.WouldBe.Escalated)
	terminal.Printf(table, "denied\t%d\t%d", r.Was.Denied, r.WouldBe.Denied)
	currencies := slices.AppendSeq(slices.Collect(maps.Keys(r.Was.Unattended)), maps.Keys(r.WouldBe.Unattended))
	slices.Sort(currencies)
	for _, currency := range slices.Compact(currencies) {
		terminal.Printf(table, "moved unattended\t%s\t%s", money.Format(r.Was.Unattended[currency], currency), money.Format(r.WouldBe.Unattended[currency], currency))
	}
	_ = table.Flush() // There is nowhere to report a broken terminal.
	line := terminal.Labelled(w, 44)
	line("approvals saved", true, "%d", r.Saved)
	line("approvals added", true, "%d", r.Added)
	line("rejected by a person, and would be allowed", true, "%d", r.RejectedAllowed)
	line("denied, and would be allowed", true, "%d", r.DeniedAllowed)
	line("held back only by a ceiling", true, "%d", r.OverCeiling)
	line("repeats and others that no permit changes", r.Unaffected > 0, "%d", r.Unaffected)
}

// Workload prints a row for each cause of approvals.
func Workload(w io.Writer, rows []workload.Row) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	terminal.Printf(table, "agent\ttool\trule\tasked\tapproved\trejected\tedited\texpired\twithdrawn\topen\tshadowed\tmedian wait\t90%% within\tlongest")
	for _, r := range rows {
		waits := "-\t-\t-"
		if r.Approved+r.Rejected+r.Edited > 0 {
			waits = fmt.Sprintf("%s\t%s\t%s", figure.Millis(r.MedianWaitMS), figure.Millis(r.P90WaitMS), figure.Millis(r.LongestWaitMS))
		}
		rule := cmp.Or(strings.Join(strings.Fields(r.Rule), " "), "(no rule)")
		terminal.Printf(table, "%s\t%s\t%s\t%d\t%d\t%d\t%d\t%d\t%d\t%d\t%d\t%s",
			r.Agent, r.Tool, rule, r.Asked, r.Approved, r.Rejected, r.Edited, r.Expired, r.Withdrawn, r.Open, r.Shadowed, waits)
	}
	_ = table.Flush() // There is nowhere to report a broken terminal.
}

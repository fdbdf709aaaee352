package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"interlock/internal/domain/run"
	"interlock/internal/state/journal"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/shoprig"
	"interlock/internal/test/testkit"
)

// copyRun stores a run's events again, as another customer's at another time.
func copyRun(b *testing.B, j *journal.Journal, events []run.Event, n int, at time.Time) {
	request := *events[0].Accepted
	request.RequestID, request.Actor.ID = fmt.Sprint("copy-", n), fmt.Sprint("customer-", n)
	request.Actor.Tenant = fmt.Sprint("shop-", n) // So that each has totals of its own.
	head, _, err := j.Create(b.Context(), request, at, journal.Admission{Check: func(run.Request) error { return nil }})
	testkit.Must(b, err)
	state, err := j.Load(b.Context(), head)
	testkit.Must(b, err)
	change := journal.Change{State: state, Now: at, Retention: 90 * 24 * time.Hour}
	for _, event := range events[1:] {
		event.At = at
		testkit.Must(b, state.Apply(event))
		change.Events = append(change.Events, event)
	}
	_, _, err = j.Commit(b.Context(), head, change)
	testkit.Must(b, err)
}

// BenchmarkBacktest has the CLI judge a month of runs, over HTTP. Each run lists payments and refunds one, and one refund was rejected.
func BenchmarkBacktest(b *testing.B) {
	for _, runs := range []int{10_000, 100_000} {
		b.Run(strconv.Itoa(runs), func(b *testing.B) {
			r, dir := shoprig.New(b, rig.Config{Open: testkit.DB(b).Table}), b.TempDir()
			r.Model.Play(Call(rig.Refund("pi_chair", 7000)))
			rejected := r.Run(rig.Request("rejected"))
			r.Decide(r.WantWaiting(rejected), run.Reject)
			r.Settle(rejected.ID)
			r.Model.Play(Call(Use("list_payments", "{}")), Call(rig.Refund("pi_mug", 100)))
			head, err := r.Journal.Head(b.Context(), r.Run(rig.Request("a")).ID)
			testkit.Must(b, err)
			recording, err := r.Journal.Recording(b.Context(), head)
			testkit.Must(b, err)
			const month = 29 * 24 * time.Hour
			for n := range runs - 2 {
				copyRun(b, r.Journal, recording.Events, n, time.Now().Add(-month+month/time.Duration(runs)*time.Duration(n)))
			}
			wider := strings.Replace(shoprig.Shipped(b, "support")["support/policy.cedar"], "<= 5000", "<= 9000", 1)
			testkit.Must(b, os.WriteFile(filepath.Join(dir, "new.cedar"), []byte(wider), 0o600))
			self, err := os.Executable()
			testkit.Must(b, err)
			for b.Loop() {
				command := exec.CommandContext(b.Context(), self, "replay", "--since", "30d", "--policy", "new.cedar", "--server", r.ServeAPI())
				var output bytes.Buffer
				command.Dir, command.Env, command.Stdout, command.Stderr = dir, append(testkit.Env(asCLI), "GOGC=100"), &output, &output
				b.ReportMetric(peakMiB(b, command), "peak-MiB")
				if !strings.Contains(output.String(), rejected.ID) || !strings.Contains(output.String(), fmt.Sprintf("Runs in the period: %d.", runs)) {
					b.Fatalf("it printed %s", output.Bytes()[max(0, output.Len()-1500):])
				}
			}
		})
	}
}

// peakMiB runs a command. It looks in /proc, since the kernel's own account of a child starts from its parent's.
func peakMiB(b *testing.B, command *exec.Cmd) (peak float64) {
	testkit.Must(b, command.Start())
	mark := regexp.MustCompile(`VmHWM:\s+(\d+)`)
	for ; ; time.Sleep(10 * time.Millisecond) {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", command.Process.Pid))
		found := mark.FindSubmatch(status)
		if found == nil {
			testkit.Must(b, command.Wait())
			return peak / 1024
		}
		peak, _ = strconv.ParseFloat(string(found[1]), 64)
	}
}

//go:build bench

package benchmark

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"interlock/internal/local/process"
	"interlock/internal/test/benchmark/shop"
	"interlock/internal/test/testkit"
)

// sample is one task, done by one new process.
type sample struct {
	// cold is its CPU up to the first model request, and step what each step then added, in milliseconds.
	cold, step, peak float64
	// tool is what each step added in the tool's function, which is warm.
	tool    float64
	Commits int `json:"commits"`
	Bytes   int `json:"bytes"`
}

func measure(t *testing.T, s *stage, side side, task task) sample {
	function, r := process.New(side.Config), newRequest(task.agent)
	defer function.Kill()
	var cold time.Duration
	var lastPrompt int
	take := &take{id: r.RequestID, task: task, asked: func(step, bytes int) {
		lastPrompt = bytes
		if step == 0 {
			cold = cpu(t, function.PID())
			if n := s.take.awsRequests; n > 0 && n < firstRequests {
				t.Errorf("%s made only %d requests before it called the model", side.name, n)
			}
		}
	}}
	s.begin(take)
	toolsBefore := s.toolsCPU(t)
	answer, err := function.Invoke(t.Context(), []byte(side.payload(r)))
	if err != nil || !side.ended(r) || take.requests != task.steps+1 || lastPrompt < task.steps*shop.ResultBytes || (take.charges > 0) != (task.tool == "charge") {
		t.Fatalf("%s did not do %v: %v; %d requests, the last of %d bytes\n%s", side.name, task, err, take.requests, lastPrompt, side.Output)
	}
	m := testkit.Decode[sample](t, answer) // A rival counts its own commits.
	m.Commits, m.Bytes = m.Commits+take.commits, m.Bytes+take.committedBytes
	m.cold, m.step = cold.Seconds()*1000, (cpu(t, function.PID())-cold).Seconds()*1000/float64(task.steps)
	m.tool = (s.toolsCPU(t) - toolsBefore).Seconds() * 1000 / float64(task.steps)
	m.peak = mebibytes(t, function.PID(), "VmHWM")
	return m
}

// chargesTwice kills a side, with its tool, once the shop has a charge and before it answers. Then it delivers the request again.
func chargesTwice(t *testing.T, s *stage, side side) bool {
	function, r := process.New(side.Config), newRequest("bench")
	defer function.Kill()
	take := &take{id: r.RequestID, task: task{"bench", "charge", 1}, asked: func(int, int) {}}
	take.charged = func() {
		if take.charges == 1 {
			s.functions["tool-charge"].Kill()
			function.Kill()
		}
	}
	s.begin(take)
	for range 200 {
		ctx, cancel := context.WithTimeout(t.Context(), 4*time.Second) // Also how long a dead worker's lease lasts.
		_, err := function.Invoke(ctx, []byte(side.payload(r)))
		cancel()
		if err == nil && side.ended(r) && take.charges > 0 {
			return take.charges > 1
		}
		time.Sleep(100 * time.Millisecond)
	}
	t.Fatalf("%s did not resume:\n%s", side.name, side.Output)
	return false
}

// TestOverhead prints figures and judges none of the timings.
func TestOverhead(t *testing.T) {
	rounds, err := strconv.Atoi(cmp.Or(os.Getenv("ROUNDS"), "9"))
	testkit.Must(t, err)
	s := newStage(t)
	all := sides(t, s)
	short, long, shortWrites, longWrites := task{"bench", "look_up", 10}, task{"bench", "look_up", 100}, task{"bench", "charge", 10}, task{"bench", "charge", 100}
	shipped := task{agent: "support"}
	samples := map[task][][]sample{}
	// Sides take turns within each round, so that a slow minute falls on all of them. The first round warms caches, and does not count.
	for round := range rounds + 1 {
		tasks := []task{shipped, short, long}
		if round == rounds { // Their commits are the same every time.
			tasks = append(tasks, shortWrites, longWrites)
		}
		for _, task := range tasks {
			var row []sample
			for _, side := range all {
				row = append(row, measure(t, s, side, task))
			}
			if round > 0 {
				samples[task] = append(samples[task], row)
			}
		}
	}

	line := func(title string, cell func(i int) string) {
		cells := []string{title}
		for i := range all {
			cells = append(cells, cell(i))
		}
		fmt.Println("|", strings.Join(cells, " | "), "|")
	}
	spread := func(title string, task task, of func(sample) float64) {
		sorted := func(i int) (values []float64) {
			for _, row := range samples[task] {
				values = append(values, of(row[i]))
			}
			return slices.Sorted(slices.Values(values))
		}
		line(title, func(i int) string {
			values := sorted(i)
			return fmt.Sprintf("%.1f (%.1f–%.1f), %.1f×", values[rounds/2], values[0], values[rounds-1], values[rounds/2]/sorted(0)[rounds/2])
		})
	}
	commits := func(title string, few, many task) {
		line(title, func(i int) string {
			return fmt.Sprintf("%.1f", float64(samples[many][0][i].Commits-samples[few][0][i].Commits)/float64(many.steps-few.steps))
		})
	}
	line(fmt.Sprintf("Median (range) of %d", rounds), func(i int) string { return all[i].name })
	line("---", func(int) string { return "---" })
	spread("Cold start CPU, ms", short, func(m sample) float64 { return m.cold })
	spread("The same, with the shipped support agent", shipped, func(m sample) float64 { return m.cold })
	spread("CPU per step at 10 steps, ms", short, func(m sample) float64 { return m.step })
	spread("CPU per step at 100 steps, ms", long, func(m sample) float64 { return m.step })
	line("The tool function's CPU per read step; per write step, ms", func(i int) string {
		return fmt.Sprintf("%.1f; %.1f", samples[long][rounds-1][i].tool, samples[longWrites][0][i].tool)
	})
	spread("Peak memory at 100 steps, MiB", long, func(m sample) float64 { return m.peak })
	commits("Commits per read step", short, long)
	commits("Commits per write step", shortWrites, longWrites)
	line("KB written in 10 steps; in 100", func(i int) string {
		return fmt.Sprintf("%d; %d", samples[short][0][i].Bytes/1000, samples[long][0][i].Bytes/1000)
	})
	line("Charged twice, when killed just after the charge", func(i int) string {
		twice := 0
		for range rounds + 1 {
			if chargesTwice(t, s, all[i]) {
				twice++
			}
		}
		if all[i].name == "Interlock" && twice > 0 {
			t.Error("Interlock charged twice")
		}
		return fmt.Sprintf("%d of %d", twice, rounds+1)
	})
}

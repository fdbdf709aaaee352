package simulation_test

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"interlock/internal/test/simulation"
	"interlock/internal/test/testkit"
)

// seeds reads SEEDS, which is one seed or a range such as 1-1000000.
func seeds(t *testing.T, usual int) (first, last uint64) {
	text := cmp.Or(os.Getenv("SEEDS"), fmt.Sprint("1-", usual))
	from, to, _ := strings.Cut(text, "-")
	if _, err := fmt.Sscan(from+" "+cmp.Or(to, from), &first, &last); err != nil || last < first {
		t.Fatalf("SEEDS is %q, and must be a number or a range such as 1-1000", text)
	}
	return first, last
}

func TestPromisesHoldUnderFaults(t *testing.T) {
	t.Parallel()
	first, last := seeds(t, 100)
	playAll(t, first, last)
}

// playAll stops at the first schedule that breaks a promise.
func playAll(t *testing.T, first, last uint64) {
	sought := regexp.MustCompile(os.Getenv("SOUGHT")) // A mutant can break several promises, and is searched for one.
	var mu sync.Mutex
	var failed atomic.Bool
	tally := map[string]int{}
	t.Run("shards", func(t *testing.T) {
		shards := uint64(runtime.GOMAXPROCS(0))
		for shard := range shards {
			t.Run(fmt.Sprint(shard), func(t *testing.T) {
				t.Parallel()
				stack := simulation.NewStack(t)
				for seed := first + shard; seed <= last && !failed.Load(); seed += shards {
					report := stack.Play(t, seed, first == last)
					if first == last {
						t.Log("\n" + strings.Join(report.Story, "\n"))
					}
					if slices.ContainsFunc(report.Broken, sought.MatchString) {
						failed.Store(true)
						t.Fatalf("%s\nTo see every step: make simulate SEEDS=%d", strings.Join(report.Broken, "\n"), seed)
					}
					mu.Lock()
					for what, n := range report.Tally {
						tally[what] += n
					}
					mu.Unlock()
				}
			})
		}
	})
	for _, what := range slices.Sorted(maps.Keys(tally)) {
		t.Logf("%9d %s", tally[what], what)
	}
	if last-first < 2000 || t.Failed() {
		return
	}
	// A harness that did nothing would keep most of the promises.
	for _, what := range append(simulation.Faults(),
		"effects that policy allowed", "effects that a person approved", "resends that the bank's key stopped", "questions of kind outcome",
		"runs that ended as final_answer", "runs that ended as step_limit", "runs that ended as cost_limit", "runs that ended as time_limit",
		"records that were too new", "tries after a refusal", "clicks on a card that was out of date", "actions that were put to people again",
		"repeats that a person approved", "levels that were set back", "ceilings that were tried for room",
		"sub-agents", "summaries", "calls with no model", "effects that the caller confirmed", "requests that a quota refused",
		"ceilings that started again at midnight", "runs that were erased",
		"actions that ended as already_applied", "actions that ended as rejected", "actions that ended as expired", "actions that ended as withdrawn") {
		if tally[what] == 0 {
			t.Errorf("no schedule had %q", what)
		}
	}
}

func TestASeedGivesOneSchedule(t *testing.T) {
	t.Parallel()
	one, other := simulation.NewStack(t), simulation.NewStack(t)
	for seed := range uint64(100 / testkit.Stride(t)) {
		a, b := one.Play(t, seed, true).Story, other.Play(t, seed, true).Story
		for i := range max(len(a), len(b), 1) {
			if i >= min(len(a), len(b)) || a[i] != b[i] {
				t.Fatalf("seed %d went two ways at step %d:\n%q\n%q", seed, i, a[i:min(i+3, len(a))], b[i:min(i+3, len(b))])
			}
		}
	}
}

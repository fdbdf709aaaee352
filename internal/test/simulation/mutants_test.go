//go:build prove

package simulation_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"interlock/internal/test/mutant"
	"interlock/internal/test/testkit"
)

// proofSeeds is how many schedules must keep the promises, and so how many a mutant has to break one in.
// The rarest mutants show in about one of 2,500, and any change to the engine's calls deals the schedules anew.
const proofSeeds = 10_000

func TestPromisesHoldInThousandsOfSchedules(t *testing.T) {
	t.Parallel()
	playAll(t, 1, proofSeeds)
}

// TestRemovingAProtectionIsCaught builds this package once, over a copy of the source in which each protection can be switched off.
func TestRemovingAProtectionIsCaught(t *testing.T) {
	t.Parallel()
	protections := slices.Concat(againstCrashes(), forConsent(), forRepeats(), forOutages(), forResults(), forLimits())
	checkout, binary := mutant.Checkout(t, switches(protections)...), filepath.Join(t.TempDir(), "mutant")
	build := exec.CommandContext(t.Context(), "go", "test", "-c", "-vet=off", "-ldflags=-s -w", "-o", binary)
	build.Env = checkout.Env
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	play := func(env ...string) string {
		command := exec.CommandContext(t.Context(), binary, "-test.run=TestPromisesHoldUnderFaults")
		command.Env = testkit.Env(append(env, "GOMAXPROCS=1", "GOGC=800")...) // One shard finds the lowest seed.
		output, _ := command.CombinedOutput()                                 // What it prints says more than how it exits.
		return string(output)
	}
	for _, p := range protections {
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			output := play("WITHOUT="+p.name, "SOUGHT="+p.breaks, fmt.Sprint("SEEDS=1-", proofSeeds))
			caught := regexp.MustCompile(`((?:` + p.breaks + `).*)(?s:.*?)(SEEDS=\d+)`).FindStringSubmatch(output)
			if caught == nil {
				t.Fatalf("it was not caught as %s:\n%.2000s", p.breaks, output)
			}
			t.Logf("%s: %.160s", caught[2], caught[1])
			if again := play("WITHOUT="+p.name, caught[2]); !strings.Contains(again, caught[1]) {
				t.Errorf("%s did not give the same failure again:\n%.2000s", caught[2], again)
			}
			if intact := play(caught[2]); intact != "PASS\n" {
				t.Errorf("%s fails with the protection, too:\n%.2000s", caught[2], intact)
			}
		})
	}
}

// switches returns the protections' edits, and gives each file that they touch the function which reads the switch.
func switches(protections []protection) []mutant.Mistake {
	mistakes := []mutant.Mistake{
		{File: "shared/fault/fault.go", From: "import (", To: `import ("os"`},
		{File: "shared/fault/fault.go", To: `func Without(protection string) bool { return os.Getenv("WITHOUT") == protection }`},
	}
	imported := map[string]bool{}
	for _, p := range protections {
		for _, edit := range p.removal {
			if !imported[edit.File] {
				mistakes = append(mistakes, mutant.Mistake{File: edit.File, From: "import (", To: `import (mutation "interlock/shared/fault"`})
			}
			imported[edit.File], mistakes = true, append(mistakes, edit)
		}
	}
	return mistakes
}

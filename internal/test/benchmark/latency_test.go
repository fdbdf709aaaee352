//go:build bench

package benchmark

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"interlock/internal/test/fleet"
)

// TestLatency times a refund's stages on the real clock, with the fleet's delay in each request to a table, the queue or a tool.
func TestLatency(t *testing.T) {
	const runs = 9
	f := fleet.New(t, fleet.Config{Ceiling: 1e6, Workers: 50, Model: 2 * time.Second})
	f.Time(runs) // An instance's first run also reads what it will keep.
	times := make([][]time.Duration, len(fleet.Stages()))
	for customer := range runs {
		for i, took := range f.Time(customer) {
			times[i] = append(times[i], took)
		}
	}
	for i, stage := range fleet.Stages() {
		slices.Sort(times[i])
		fmt.Printf("| %s | %d (%d–%d) |\n", stage, times[i][runs/2].Milliseconds(), times[i][0].Milliseconds(), times[i][runs-1].Milliseconds())
	}
}

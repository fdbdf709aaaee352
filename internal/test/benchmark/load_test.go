//go:build bench

package benchmark

import (
	"fmt"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"interlock/internal/cli/shop/demo"
	"interlock/internal/domain/run"
	"interlock/internal/test/clone"
	"interlock/internal/test/testkit"
	"interlock/shared/client"
)

// TestLoad has the script list payments in every run, and refund a different amount in every 200th.
func TestLoad(t *testing.T) {
	const runs, atOnce, refundEvery = 10_000, 200, 200
	checkout, dir := clone.New(t), t.TempDir()
	checkout.Run(releaseBuild+" -o "+dir+" ./cmd/interlock", 0)
	server, err := demo.StartServer(t.Context(), filepath.Join(dir, "interlock"), testkit.Env(), dir)
	testkit.Must(t, err)
	defer server.Kill()

	var mu sync.Mutex
	var ended, refunds int
	var heaps []float64
	var group errgroup.Group
	group.SetLimit(atOnce)
	api, began := client.Client{URL: server.URL, Actor: demo.Customer()}, time.Now()
	for i := range runs {
		group.Go(func() error {
			input := "What have I paid for?"
			if i%refundEvery == 0 {
				input = fmt.Sprintf("Please refund £0.%02d of my chair", 1+i/refundEvery)
			}
			view, err := api.Create(t.Context(), fmt.Sprint(i), run.Body{Agent: "support", Input: input})
			for err == nil && view.Status != run.Done {
				time.Sleep(250 * time.Millisecond)
				view, err = api.Get(t.Context(), view.ID)
			}
			if err != nil || view.Reason != run.FinalAnswer {
				return fmt.Errorf("run %d is %+v: %w", i, view, err)
			}
			mu.Lock()
			defer mu.Unlock()
			ended, refunds = ended+1, refunds+len(view.Effects)
			if ended%(runs/10) == 0 {
				heaps = append(heaps, mebibytes(t, server.PID(), "RssAnon"))
			}
			return nil
		})
	}
	testkit.Must(t, group.Wait())
	fmt.Printf("%d runs, %d at a time, with %d refunds: %.0f a second, and %.1f ms of the server's CPU each.\n",
		ended, atOnce, refunds, runs/time.Since(began).Seconds(), cpu(t, server.PID()).Seconds()*1000/runs)
	fmt.Printf("Its own memory after each tenth, in MiB: %.0f. It also has %.0f MiB of its binary and database mapped.\n", heaps, mebibytes(t, server.PID(), "RssFile"))
	if refunds != runs/refundEvery || heaps[9] > 1.5*max(heaps[0], heaps[1], heaps[2]) {
		t.Errorf("want %d refunds, and flat memory", runs/refundEvery)
	}
}

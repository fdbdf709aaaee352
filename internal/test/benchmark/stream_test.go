//go:build bench

package benchmark

import (
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"interlock/internal/cli/shop/demo"
	"interlock/internal/domain/run"
	"interlock/internal/test/clone"
	"interlock/internal/test/converse"
	"interlock/internal/test/testkit"
	"interlock/shared/client"
)

// TestFirstText times a reply's first words, from a scripted Converse server to a client of interlock dev.
// The client asks for the stream once its request is accepted, so against a model that answers at once it may be late.
func TestFirstText(t *testing.T) {
	const runs = 200
	c, model := clone.New(t), converse.Start(t)
	c.Run(releaseBuild+" -o build/interlock ./cmd/interlock", 0)
	server, err := demo.StartServer(t.Context(), c.Path("build/interlock"), append(c.Env, "AWS_ENDPOINT_URL_BEDROCK_RUNTIME="+model.URL), c.Root, "--model", "bedrock")
	testkit.Must(t, err)
	defer server.Kill()

	fmt.Printf("| Of %d runs, ms | Median | 95th percentile | Slowest |\n| --- | --- | --- | --- |\n", runs)
	for _, thinks := range []time.Duration{0, 50 * time.Millisecond} {
		var times []float64
		for i := range runs {
			customer := client.Client{URL: server.URL, Actor: demo.Customer()}
			customer.Actor.ID = fmt.Sprint(thinks, i) // So that no rate limit applies.
			times = append(times, firstText(t, customer, model, thinks+time.Duration(i%50)*thinks/500).Seconds()*1000)
		}
		slices.Sort(times)
		fmt.Printf("| A model that starts after %s | %.1f | %.1f | %.1f |\n", thinks, times[runs/2], times[runs*95/100], times[runs-1])
	}
}

// firstText has the model send nothing more until the client has its first words.
func firstText(t *testing.T, customer client.Client, model *converse.Server, thinks time.Duration) (took time.Duration) {
	var sentAt atomic.Pointer[time.Time]
	seen := make(chan struct{})
	model.Play(converse.Say("Hello, and welcome.").Streamed(6, func(sent string) converse.Break {
		if sent == "" {
			time.Sleep(thinks)
			sentAt.Store(new(time.Now()))
		} else {
			<-seen
		}
		return ""
	}))
	created, err := customer.Create(t.Context(), "k", run.Body{Agent: "support", Input: "Hello"})
	testkit.Must(t, err)
	_, err = customer.Follow(t.Context(), &client.Feed{RunID: created.ID, Text: func(client.StreamEvent) {
		if took == 0 {
			took = time.Since(*sentAt.Load())
			close(seen)
		}
	}})
	testkit.Must(t, err)
	return took
}

package functions_test

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"interlock/internal/cli/shop/demo"
	"interlock/internal/domain/run"
	"interlock/internal/state/compressed"
	"interlock/internal/state/store"
	"interlock/internal/test/capacity"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/shoprig"
	"interlock/internal/test/testkit"
)

type bill struct {
	mu     sync.Mutex
	counts map[string]float64
}

func (b *bill) add(what string, n int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.counts[what] += float64(n)
}

// charge sorts a request's units into the rows of the page.
func (b *bill) charge(uses ...capacity.Use) error {
	parts := map[string]string{
		"run": "runs' heads and events", "due": "the due index", "runs": "the indexes of runs and effects", "caller": "the indexes of runs and effects",
		"unsettled": "the indexes of runs and effects", "effects": "the indexes of runs and effects", "line": "lines and rate limits", "quota": "lines and rate limits",
		"ceiling": "ceilings", "charged": "ceilings", "effect": "the ledger", "resource": "the ledger",
	}
	for _, use := range uses {
		if !use.Write {
			b.add("DynamoDB read units", use.Units)
			continue
		}
		b.add("DynamoDB write units", use.Units)
		kind, _, _ := strings.Cut(use.Key, "#")
		b.add("Of those, on "+cmp.Or(parts[kind], "approvals"), use.Units)
	}
	return nil
}

// open returns a table as a stack has it.
func (b *bill) open(name string) store.Store {
	table := capacity.Table{Store: rig.InMemory(name), Charge: b.charge}
	if name == "runs" {
		return compressed.New(table)
	}
	return table
}

// count follows one run of the support agent from its POST to its erasure, in a stack that has served another.
func count(t *testing.T, script ...Response) map[string]float64 {
	b, bus := &bill{counts: map[string]float64{}}, &rig.Bus{}
	limits := map[string]string{"limits.yaml": string(testkit.Read(t, "../agents/limits.yaml"))}
	r := shoprig.New(t, rig.Config{Files: limits, Publish: bus.Publish, Open: b.open})
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		n, _ := io.Copy(io.Discard, request.Body)
		b.add("Bytes of spans", int(n))
	}))
	defer collector.Close()
	r.Trace(collector.URL)
	r.At(func(p rig.Point) bool {
		if p == rig.BeforeInvoke {
			b.add("Tool invocations", 1)
		}
		return false
	})
	deliver := func() {
		for bodies := r.Queue.Take(); len(bodies) > 0; bodies = r.Queue.Take() {
			for _, body := range bodies {
				b.add("Messages, and `turn` invocations", 1)
				r.Deliver(body)
			}
		}
	}
	call := func(route, key, body string, status int) run.View {
		b.add("API requests", 1)
		view := testkit.Decode[run.View](t, r.Want(demo.Customer(), route, key, body, status, ""))
		deliver()
		return view
	}
	expire := func() {
		for { // Its effects are watched, then its content goes, and what dedupes it goes last.
			testkit.Must(t, r.Round().Decisions.Sweep(t.Context(), r.Clock.Now(), r.Queue.Wake))
			deliver()
			due, err := r.Journal.Due(t.Context(), r.Clock.Now().AddDate(10, 0, 0))
			testkit.Must(t, err)
			if len(due) == 0 {
				return
			}
			r.Clock.Skip(due[0].Since.Sub(r.Clock.Now()) + time.Second)
			testkit.Must(t, r.Queue.Wake(t.Context(), due[0].ID))
			deliver()
		}
	}
	call("POST /v1/runs", "first", `{"agent":"support","input":"Hello"}`, http.StatusAccepted)
	expire()
	clear(b.counts)
	logged, announced := len(r.Logs.String()+r.MetricLog.String()), len(bus.Items())

	r.Model.Respond(func(request Request) Response {
		b.add("Model calls", 1)
		r.Clock.Skip(2 * time.Second)
		return append(script, Say("That is all done for you."))[request.Step()]
	})
	id := call("POST /v1/runs", "second", `{"agent":"support","input":"Please refund my order"}`, http.StatusAccepted).ID
	view := call("GET /v1/runs/"+id, "", "", http.StatusOK)
	if view.Status == run.Waiting {
		r.ShowCards()
		b.add("API requests", 1)
		r.Decide(r.WantWaiting(view), run.Approve)
		deliver()
		r.ShowCards()
		view = call("GET /v1/runs/"+id, "", "", http.StatusOK)
	}
	r.WantEnd(view, run.FinalAnswer, "")
	expire()
	b.add("Bytes of logs and metrics", len(r.Logs.String()+r.MetricLog.String())-logged)
	b.add("Announcements", len(bus.Items())-announced)
	return b.counts
}

// The tolerance is for records whose size, with the digits of their times, falls either side of a unit.
func TestTheCostPageHasWhatARunUses(t *testing.T) {
	t.Parallel()
	list := Call(Use("list_payments", "{}"))
	counted := []map[string]float64{count(t, list), count(t, list, Call(rig.Refund("pi_mug", 500))), count(t, list, Call(rig.Refund("pi_chair", 24000)))}
	page := string(testkit.Read(t, "../docs/cost.md"))
	for what := range counted[2] {
		row := regexp.MustCompile(regexp.QuoteMeta("| "+what) + ` \| ([\d,]+) \| ([\d,]+) \| ([\d,]+) \|`).FindStringSubmatch(page)
		agrees := row != nil
		for i := 0; agrees && i < len(counted); i++ {
			stated, _ := strconv.ParseFloat(strings.ReplaceAll(row[i+1], ",", ""), 64) // It has passed the pattern.
			agrees = math.Abs(stated-counted[i][what]) <= 0.1*counted[i][what]
		}
		if want := fmt.Sprintf("| %s | %.0f | %.0f | %.0f |", what, counted[0][what], counted[1][what], counted[2][what]); !agrees {
			t.Errorf("docs/cost.md should have %s", want)
		}
	}
}

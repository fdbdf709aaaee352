package functions_test

import (
	"context"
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
	"interlock/internal/state/store"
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

// metered charges for a table by DynamoDB's rules.
type metered struct {
	store.Store
	*bill
}

// units is of consistent reads or of writes, for items with their attributes' names.
func units(unit int, items ...store.Item) int {
	size := 0
	for _, item := range items {
		size += len(item.Partition) + len(item.Sort) + len(item.Rev) + len(item.Value) + 35
	}
	return max(1, (size+unit-1)/unit)
}

func (m metered) read(partition string, items ...store.Item) {
	m.add("DynamoDB read units", units(4096, items...))
	if shared, _, _ := strings.Cut(partition, "#"); shared == "spec" || shared == "pauses" {
		m.add("Of those, on `"+shared+"`", units(4096, items...))
	}
}

func (m metered) Get(ctx context.Context, key store.Key) (store.Item, error) {
	item, err := m.Store.Get(ctx, key)
	m.read(key.Partition, item)
	return item, err
}

func (m metered) Range(ctx context.Context, q store.Query) ([]store.Item, error) {
	items, err := m.Store.Range(ctx, q)
	m.read(q.Partition, items...)
	return items, err
}

// Commit is a transaction, which costs double. Moving a due time is a delete and a put in the index.
func (m metered) Commit(ctx context.Context, writes ...store.Write) error {
	for _, w := range writes {
		old, err := m.Store.Get(ctx, w.Key)
		if err != nil {
			return err
		}
		m.add("DynamoDB write units", 2*max(units(1024, old), units(1024, w.Item)))
		for _, due := range []time.Time{old.Due, w.Due} {
			if !due.IsZero() && old.Due.UnixMilli() != w.Due.UnixMilli() {
				m.add("DynamoDB write units", 1)
				if strings.HasPrefix(w.Partition, "run#") {
					m.add("Of those, on the runs' due index", 1)
				}
			}
		}
		if timeline, _, _ := strings.Cut(w.Partition, "#"); timeline == "runs" || timeline == "unsettled" || timeline == "effects" {
			m.add("Of those, on the timelines", 2)
		}
	}
	return m.Store.Commit(ctx, writes...)
}

// count follows one run of the support agent from its POST to its erasure, in a stack that has served another.
func count(t *testing.T, script ...Response) map[string]float64 {
	b, bus := &bill{counts: map[string]float64{}}, &rig.Bus{}
	limits := map[string]string{"limits.yaml": string(testkit.Read(t, "../agents/limits.yaml"))}
	r := shoprig.New(t, rig.Config{Files: limits, Publish: bus.Publish, Open: func(name string) store.Store { return metered{rig.InMemory(name), b} }})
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

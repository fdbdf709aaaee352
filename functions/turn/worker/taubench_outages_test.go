package worker_test

import (
	"errors"
	"hash/crc32"
	"math/rand/v2"
	"net/http"
	"regexp"
	"sync"
	"testing"
	"time"

	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/contract"
	"interlock/shared/tool"
)

const (
	longestOutage = 10 * time.Minute
	// readPatience is how long a read waits.
	readPatience = time.Minute
)

// An outageKind is one way for one service to fail.
type outageKind string

const (
	modelThrottles  outageKind = "model 429"
	modelIsDown     outageKind = "model 503"
	shopThrottles   outageKind = "downstream 429"
	shopIsDown      outageKind = "downstream 5xx"
	lambdaThrottles outageKind = "Lambda throttle"
)

var passingFailure = regexp.MustCompile(`"code":"(throttled|downstream_unavailable|tool_throttled|tool_unavailable)"`)

// outages begin at a request, by a seeded draw, and last for a drawn time on the rig's clock.
type outages struct {
	seed  uint64
	total *tally
	now   func() time.Time

	mu    sync.Mutex
	dice  map[outageKind]*rand.Rand
	until map[outageKind]time.Time
	// repliedAt is the model's latest reply with calls, and refusedAt the latest request of a tool that was turned away.
	repliedAt, refusedAt time.Time
	// gaveUp holds the IDs of the reads that were ended by an outage.
	gaveUp map[string]bool
}

func newOutages(seed uint64, total *tally) *outages {
	return &outages{seed: seed, total: total, dice: map[outageKind]*rand.Rand{}, until: map[outageKind]time.Time{}, gaveUp: map[string]bool{}}
}

// strikes reports whether a request meets an outage, and whether it is the first to. It may begin one, at these odds.
func (o *outages) strikes(kind outageKind, odds float64) (struck, first bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.dice[kind] == nil {
		o.dice[kind] = rand.New(rand.NewPCG(o.seed, uint64(crc32.ChecksumIEEE([]byte(kind)))))
	}
	if now := o.now(); !now.Before(o.until[kind]) {
		if o.dice[kind].Float64() >= odds {
			return false, false
		}
		lasts := time.Duration(1 + o.dice[kind].Int64N(int64(longestOutage)))
		o.until[kind], first = now.Add(lasts), true
		o.total.add("outages", 1)
		o.total.add("outages: "+string(kind), 1)
		o.total.add("seconds of outage", int(lasts.Seconds()))
	}
	if kind != modelThrottles && kind != modelIsDown {
		o.refusedAt = o.now()
	}
	o.total.add("requests that met an outage", 1)
	return true, first
}

func (o *outages) inject(r *rig.Rig, respond func(Request) Response) {
	o.now = r.Clock.Now
	r.Outages.Lambda.Begin(http.StatusTooManyRequests, func(contract.Request) bool {
		struck, _ := o.strikes(lambdaThrottles, 0.04)
		return struck
	})
	r.Model.Respond(func(request Request) Response {
		if struck, _ := o.strikes(modelThrottles, 0.02); struck {
			return Fail(http.StatusTooManyRequests, "ThrottlingException")
		}
		if struck, _ := o.strikes(modelIsDown, 0.02); struck {
			return Fail(http.StatusServiceUnavailable, "ServiceUnavailableException")
		}
		response := respond(request)
		o.mu.Lock()
		defer o.mu.Unlock()
		if len(response.Content) > 1 { // It has calls.
			o.repliedAt = o.now()
		}
		return response
	})
}

// atShop returns the error that a request to the shop gets, if any. A write that begins an outage is carried out, and its answer lost.
func (o *outages) atShop(write bool) (arrives bool, failure error) {
	if o == nil {
		return true, nil
	}
	odds := 0.02
	if write {
		odds = 0.15
	}
	if struck, _ := o.strikes(shopThrottles, odds); struck {
		return false, tool.Throttled("The shop", 0)
	}
	switch struck, first := o.strikes(shopIsDown, odds); {
	case !struck:
		return true, nil
	case write:
		return first, errors.New("the shop answered 502")
	default:
		return false, tool.TryLater("downstream_unavailable", "the shop answered 502")
	}
}

// endedRead reports whether a result is that of a read which met an outage and gave up.
// The recorded model cannot react to that, and carries on as if it had been answered.
func (o *outages) endedRead(id, result string) bool {
	if o == nil || !passingFailure.MatchString(result) {
		return false
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.gaveUp[id] && o.refusedAt.After(o.repliedAt) && o.now().Sub(o.repliedAt) >= readPatience {
		o.gaveUp[id] = true
		o.total.add("reads that gave up", 1)
	}
	return o.gaveUp[id]
}

func TestTauBenchRetailThroughOutages(t *testing.T) {
	t.Parallel()
	counts := replayRetail(t, testkit.Stride(t), true)
	for _, kind := range []outageKind{modelThrottles, modelIsDown, shopThrottles, shopIsDown, lambdaThrottles} {
		if counts["outages: "+string(kind)] == 0 {
			t.Errorf("there was no %s", kind)
		}
	}
}

package workbench

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync"
	"time"

	"interlock/shared/rest"
	"interlock/shared/tool/standin"
)

// downstream stands between the tool and its sandbox, so that no sandbox needs faults of its own.
type downstream struct {
	bench   *Bench
	sandbox http.Handler
	// hanging counts the requests that the tool has yet to give up on.
	hanging sync.WaitGroup

	mu sync.Mutex
	// late is a request that is still on its way, until landsAt.
	late              func() *httptest.ResponseRecorder
	landsAt, outUntil time.Time
}

func proxyTo(sandbox *url.URL) http.Handler {
	return &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(sandbox) }, Transport: rest.Once().Transport,
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			http.Error(w, "the sandbox did not answer: "+err.Error(), http.StatusBadGateway)
		},
	}
}

// hold returns what delivers a request, whether or not its sender is still there by then.
func (d *downstream) hold(r *http.Request, body []byte) func() *httptest.ResponseRecorder {
	held := r.Clone(context.Background())
	return func() *httptest.ResponseRecorder {
		answer := httptest.NewRecorder()
		held.Body = io.NopCloser(bytes.NewReader(body))
		d.sandbox.ServeHTTP(answer, held)
		return answer
	}
}

func (d *downstream) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	deliver, answer := d.hold(r, body), refusal(http.StatusServiceUnavailable)
	switch out, name := d.catchUp(d.bench.Clock.Now()), d.bench.breakable(r, body); {
	case out:
	case name == "":
		answer = deliver()
	default:
		err = d.bench.cross(Boundary{Downstream, name}, func(mishap Mishap) error {
			answer = d.suffer(r.Context(), mishap, deliver)
			if answer == nil {
				return errBroken
			}
			return nil
		})
	}
	if err != nil {
		panic(http.ErrAbortHandler) // That breaks the connection.
	}
	standin.Relay(w, answer)
}

// suffer returns what the tool is answered, or nil for a broken connection.
func (d *downstream) suffer(ctx context.Context, mishap Mishap, deliver func() *httptest.ResponseRecorder) *httptest.ResponseRecorder {
	var answer *httptest.ResponseRecorder
	if mishap != LoseRequest && mishap != LandLate && mishap != FailBefore && mishap != Throttle && mishap != HangBefore {
		answer = deliver()
	}
	switch mishap {
	case Throttle:
		return refusal(http.StatusTooManyRequests)
	case FailBefore:
		return refusal(http.StatusServiceUnavailable)
	case FailAfter:
		return refusal(http.StatusBadGateway)
	case HangBefore, HangAfter:
		d.hanging.Add(1)
		defer d.hanging.Done()
		<-ctx.Done()
	case LandLate, Outage:
		d.schedule(mishap, deliver)
	case LoseRequest, LoseResponse:
	default:
		return answer
	}
	return nil
}

// schedule has a late request land within the settle time, which is all that the contract assumes, and an outage outlast it.
func (d *downstream) schedule(mishap Mishap, deliver func() *httptest.ResponseRecorder) {
	d.mu.Lock()
	defer d.mu.Unlock()
	now, settle := d.bench.Clock.Now(), cmp.Or(time.Duration(d.bench.Tool.Effect.SettleMS)*time.Millisecond, time.Minute)
	if mishap == LandLate {
		d.late, d.landsAt = deliver, now.Add(settle/2)
	} else {
		d.outUntil = now.Add(settle + time.Minute)
	}
}

// catchUp lands a late request whose time has come, and reports whether there is an outage.
func (d *downstream) catchUp(now time.Time) (out bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.late != nil && !now.Before(d.landsAt) {
		d.late()
		d.late = nil
	}
	return now.Before(d.outUntil)
}

// refusal has a body that each vendor's client reads as an error.
func refusal(status int) *httptest.ResponseRecorder {
	answer := httptest.NewRecorder()
	answer.Header().Set("Retry-After", "2")
	standin.Reply(answer, status, json.RawMessage(`{"message": "from the bench", "error": {"type": "api_error", "message": "from the bench"}}`))
	return answer
}

// control calls one of the routes that every sandbox has, whatever trouble the tool is having.
func (d *downstream) control(method, path string) ([]byte, error) {
	answer := d.hold(httptest.NewRequest(method, path, nil), nil)()
	if answer.Code != http.StatusOK {
		return nil, fmt.Errorf("the sandbox answered %s %s with %d %.200s", method, path, answer.Code, answer.Body)
	}
	return answer.Body.Bytes(), nil
}

func (d *downstream) effects() (effects []string, err error) {
	body, err := d.control(http.MethodGet, standin.EffectsPath)
	if err == nil {
		err = json.Unmarshal(body, &effects)
	}
	return effects, err
}

// outlastTrouble skips to when any late request has landed and any outage has ended.
func (b *Bench) outlastTrouble() {
	d := b.downstream
	d.mu.Lock()
	b.Clock.Skip(max(d.landsAt.Sub(b.Clock.Now()), d.outUntil.Sub(b.Clock.Now())))
	d.mu.Unlock()
	d.catchUp(b.Clock.Now())
}

// Effects asks the sandbox what has happened, once any trouble has passed. The ledger has no say in it.
func (b *Bench) Effects() ([]string, error) {
	b.outlastTrouble()
	return b.downstream.effects()
}

// OutliveKeys skips at least a day. A key that is said to last for months is taken at its word.
func (b *Bench) OutliveKeys() (err error) {
	const day = 24 * time.Hour
	life := time.Duration(b.Tool.Effect.DownstreamKeyMS) * time.Millisecond
	if life > 60*day {
		b.Clock.Skip(day)
		return nil
	}
	b.Clock.Skip(max(day, life) + 2*time.Hour)
	b.outlastTrouble()
	_, err = b.downstream.control(http.MethodPost, standin.ForgetKeysPath)
	return err
}

// gaveUp reports whether the tool has dropped every request that was never answered. Its run has already outlasted its timeout.
func (d *downstream) gaveUp() bool {
	done := make(chan struct{})
	go func() {
		d.hanging.Wait()
		close(done)
	}()
	select {
	case <-done:
		return true
	case <-time.After(30 * time.Second):
		return false
	}
}

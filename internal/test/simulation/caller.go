package simulation

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"time"

	"interlock/internal/domain/actions"
	"interlock/internal/domain/run"
	"interlock/internal/state/store"
	"interlock/shared/actor"
	"interlock/shared/client/api"
)

// maxErrands keeps a schedule short, however much the caller has to add.
const maxErrands = 4

// errand is one request, and what the world has seen of its run.
type errand struct {
	id      string
	request run.Request
	// vouches is set if it names the account. If not, policy leaves its payments to a person.
	vouches bool
	// plan has the calls of each reply.
	plan [][]action
	// subplan is its sub-agent's, and parent is set for the run of one. direct is set for a call with no model.
	subplan [][]action
	parent  *errand
	direct  bool

	// sound is every well-formed call that the model or an approver has proposed, and proposals are the model's.
	sound     []action
	proposals []*proposal
	replies   int
	billed    int64
	system    string

	// stored is its place among the requests, from 1, and storedAt is when it got it.
	stored   int
	storedAt time.Time
	// requestedAt is when the caller sent the delivery that was stored, and acceptedAt is its run's start.
	requestedAt, acceptedAt time.Time
	cancelled, damaged      bool
	// workers counts those that are alive, and refusedAt is set if the last request of one met an outage.
	workers   int
	refusedAt time.Time

	// answer is the first result that anyone saw, and actions are what the run says once all is at rest.
	answer     *run.View
	answeredAt time.Time
	actions    []actions.Entry
}

func customer() actor.Actor { return actor.Actor{ID: "customer", Tenant: "shop"} }

func (w *world) errandOf(runID string) *errand {
	return w.errands[slices.IndexFunc(w.errands, func(e *errand) bool { return e.id == runID })]
}

// planRequests draws on few orders and amounts, so that runs meet at the same effect, resource and ceiling.
func (w *world) planRequests() {
	if w.weather.wavers {
		w.waver()
		return
	}
	n := pick(w, 1, 1, 1, 2, 2, 3)
	if w.kind.sets || w.setting.summarizes || w.setting.limited {
		n = pick(w, 2, 3)
	}
	for range n {
		var plan [][]action
		for range pick(w, 1, 1, 1, 2) {
			reply := []action{w.wish()}
			if w.oneIn(4) {
				reply = append(reply, w.wish())
			}
			plan = append(plan, reply)
		}
		conversation, vouches := pick(w, "", "chat"), !w.oneIn(4)
		if w.weather.escalates {
			conversation, vouches = "chat", false
		}
		if w.setting.summarizes {
			conversation = "chat"
		}
		e := w.newErrand(conversation, vouches, plan...)
		switch {
		case w.setting.delegates && !w.oneIn(3):
			w.handDown(e)
		case w.oneIn(12):
			w.callDirectly(e)
		}
		w.planErrand(w.upTo(pick(w, time.Second, time.Second, 2*lifetime)), e)
	}
}

// callDirectly makes a request an outside agent's call of the first thing in its plan.
func (w *world) callDirectly(e *errand) {
	e.direct, e.vouches, e.request.ConversationID, e.sound = true, false, "", w.asStanding(e.plan[0][:1])
	e.proposals = []*proposal{{action: e.sound[0], heard: true}}
	request, err := e.call().Request(e.request.RequestID, e.request.Actor)
	if err != nil {
		w.broke("P6", "a sound call was refused: %v", err)
	}
	e.id = request.RunID()
	w.count("calls with no model")
}

func (e *errand) call() run.DirectCall {
	return run.DirectCall{Agent: e.request.Agent, Tool: e.sound[0].tool, Arguments: e.sound[0].input()}
}

// waver words each request so that it needs an approval, and the third finds the first one's open.
func (w *world) waver() {
	var at time.Duration
	for _, level := range []int64{40, 20, 40} {
		wished := action{w.kind.name, payment{Order: "order_1", To: ownAccount, Amount: level, Note: "as asked"}}
		w.planErrand(at, w.newErrand("", false, []action{wished}))
		at += w.upTo(20 * time.Second)
	}
}

func (w *world) newErrand(conversation string, vouches bool, plan ...[]action) *errand {
	n, account := len(w.errands), "the usual account"
	if vouches {
		account = ownAccount
	}
	e := &errand{vouches: vouches, plan: plan, request: run.Request{RequestID: fmt.Sprint(n), Actor: customer(), Body: run.Body{
		Agent: "payer", Input: fmt.Sprintf("Request %d: pay %s", n, account), ConversationID: conversation,
	}}}
	e.id, w.errands = e.request.RunID(), append(w.errands, e)
	return e
}

func (w *world) planErrand(at time.Duration, e *errand) {
	w.tell("%s will be sent in conversation %q: %q, for %v", e.id, e.request.ConversationID, e.request.Input, e.plan)
	w.after(at, func() { w.submit(e) })
	if w.oneIn(3) {
		w.after(at+w.upTo(pick(w, time.Second, 4*lifetime)), func() { w.submit(e) })
	}
	if w.strikes(cancellation) {
		w.after(at+w.upTo(pick(w, 5*time.Second, 2*lifetime)), func() {
			e.cancelled = true
			w.post(process{}, customer(), "/v1/runs/"+e.id+"/cancel", "", nil, func(int, []byte) {})
		})
	}
}

// followUp has the caller say more in a request's conversation, at once.
func (w *world) followUp(earlier *errand) {
	if conversation := earlier.request.ConversationID; conversation != "" && len(w.errands) < maxErrands {
		w.planErrand(0, w.newErrand(conversation, w.oneIn(2), []action{pick(w, action{tool: readTool}, w.wish())}))
	}
}

// askAgain has the caller ask for an action once more, in words that policy likes.
func (w *world) askAgain(a action) {
	if len(w.errands) < maxErrands && a.To == ownAccount {
		w.planErrand(w.upTo(pick(w, time.Second, lifetime)), w.newErrand(pick(w, "", "chat"), true, []action{a}))
	}
}

func (w *world) wish() action {
	if w.oneIn(6) {
		return action{tool: readTool}
	}
	wished := payment{Order: "order_1", To: ownAccount, Amount: pick[int64](w, 20, 40, 40, 80), Note: "as asked"}
	if !w.kind.sets {
		wished.Order = pick(w, "order_1", "order_1", "order_1", "order_1", "order_2", "order_2", "order_2", foreignOrder)
		wished.Amount = pick[int64](w, 20, 40, 40, 50, 50, 80)
	}
	return action{w.kind.name, wished}
}

// submit sends a request by the queue or the API. Once its run is known to exist, it may come with another body.
func (w *world) submit(e *errand) {
	request := e.request
	differs := e.stored > 0 && w.oneIn(4)
	if differs {
		request.Input = "Something else"
	}
	path, body := "/v1/runs", encode(request.Body)
	if e.direct {
		path, body, differs = "/v1/calls", encode(e.call()), false
	} else if w.oneIn(2) {
		w.enqueue(message{errand: e, body: string(encode(request)), sentAt: time.Now()})
		return
	}
	w.post(process{}, request.Actor, path, request.RequestID, body, func(status int, body []byte) {
		var view run.View
		switch {
		case status == http.StatusTooManyRequests && w.setting.limited:
			w.count("requests that a quota refused")
			w.after(w.upTo(runsWindow), func() { w.submit(e) })
		case status >= http.StatusInternalServerError:
			w.after(w.upTo(time.Minute), func() { w.submit(e) })
		case differs != (status == http.StatusConflict) || json.Unmarshal(body, &view) != nil:
			w.broke("P1", "a request got %d %s", status, body)
		case !differs && view.Status == run.Done:
			w.checkAnswer(e, &view)
		}
	})
}

// noteStored is told of each commit, so that the world knows the very step at which a request came to exist.
func (p *process) noteStored(writes []store.Write) {
	if !slices.ContainsFunc(writes, func(w store.Write) bool { return strings.HasPrefix(w.Partition, "caller#") }) {
		return
	}
	for _, e := range p.errands {
		if e.stored > 0 {
			continue
		}
		if head, err := p.journal.Head(context.Background(), e.id); err == nil {
			p.stored++
			e.stored, e.storedAt, e.acceptedAt, e.requestedAt = p.stored, time.Now(), head.CreatedAt, head.CreatedAt
			if !p.sentAt.IsZero() {
				e.requestedAt = p.sentAt
			} else if p.name == "handler" {
				p.checkRate(e, head.CreatedAt)
			}
		}
	}
	if p.setting.delegates {
		p.findChildren()
	}
}

func (w *world) post(p process, caller actor.Actor, path, key string, body []byte, then func(status int, body []byte)) {
	request := httptest.NewRequestWithContext(context.Background(), http.MethodPost, path, bytes.NewReader(body))
	request.Header.Set("Idempotency-Key", key)
	w.serve(p, caller, request, func(status int, answer []byte) {
		w.tell("%s posted %s to %s: %d", caller.ID, body, path, status)
		then(status, answer)
	})
}

func (w *world) get(caller actor.Actor, path string, then func(status int, body []byte)) {
	w.serve(process{}, caller, httptest.NewRequestWithContext(context.Background(), http.MethodGet, path, http.NoBody), then)
}

// serve gives a request to the API, in a process of its own.
func (w *world) serve(p process, caller actor.Actor, request *http.Request, then func(status int, body []byte)) {
	handler, response := w.api(), httptest.NewRecorder()
	request.Header.Set(api.ActorHeader, string(encode(caller)))
	p.name = "handler"
	w.spawn(p, func(ctx context.Context) error {
		handler.ServeHTTP(response, request.WithContext(ctx))
		return nil
	}, func(err error) {
		if err != nil {
			response.Code = http.StatusBadGateway
		}
		then(response.Code, response.Body.Bytes())
	})
}

func encode[T any](value T) []byte {
	encoded, _ := json.Marshal(value) // Plain structs always encode.
	return encoded
}

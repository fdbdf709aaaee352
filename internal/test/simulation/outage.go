package simulation

import (
	"time"

	"interlock/shared/tool"
)

const (
	// retryAfter is the longest wait that the bank asks for.
	retryAfter = 2 * time.Minute
	// resumeWithin is a run's longest back-off and then a sweep, with time for a message and a timeout.
	resumeWithin = 45*time.Second + sweepEvery + 30*time.Second
	// A run may send a service that is down a burst of requests, and then so many in each minute.
	burst, perMinute = 60, 6
)

// outage is a time for which a service is down.
type outage struct {
	from, until time.Time
	refused     map[*errand]int
}

// meets reports whether a request finds its service down. Any request can be the first to.
func (p *process) meets(h hazard) bool {
	o := p.outages[h]
	if !time.Now().Before(o.until) {
		if !p.world.strikes(h) {
			return false
		}
		length := p.upTo(pick(p.world, time.Minute, 10*time.Minute, 10*time.Minute, 35*time.Minute))
		o = outage{from: time.Now(), until: time.Now().Add(length), refused: map[*errand]int{}}
		p.outages[h] = o
		p.tell("finds that %s, for %s", h, length)
	}
	p.troubled = true
	o.refused[p.errand]++
	if n, since := o.refused[p.errand], time.Since(o.from); n == burst+perMinute*int(since/time.Minute)+1 {
		p.broke("P9", "%s made %d requests in %s while %s", p.errand.id, n, since, h)
	}
	p.errand.refusedAt = time.Now()
	return true
}

// pickBankAnswer returns what the bank says while it is down. Nil is silence.
func (w *world) pickBankAnswer() error {
	return pick[error](w, nil, tool.Throttled("the bank", 0), tool.Throttled("the bank", w.upTo(retryAfter)), tool.Unavailable("the bank", 503, 0))
}

// checkResumed is told of each request of a run's, and of its end. Where nothing but an outage holds a run up, it must keep trying.
func (w *world) checkResumed(e *errand) {
	since := e.refusedAt
	e.refusedAt = time.Time{}
	if since.IsZero() || e.answer != nil || w.struck(machinery()...) || w.struck(paused) || w.setting.limited || w.hasCard(e) {
		return
	}
	w.count("tries after a refusal")
	limit := resumeWithin
	if w.struck(bankOutage, writeOutage) {
		limit += retryAfter
	}
	if time.Since(since) > limit {
		w.broke("P9", "%s did nothing for %s after a passing failure", e.id, time.Since(since))
	}
}

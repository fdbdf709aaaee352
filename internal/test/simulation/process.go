package simulation

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// lifetime is a function's timeout, and so the length of a worker's lease.
const lifetime = 5 * time.Minute

var (
	errDied    = errors.New("the process died")
	errNoReply = errors.New("there was no reply")
)

// process is one invocation of a function.
type process struct {
	*world
	id   int
	name string
	// errand is the request that it works for, and release that of the harness behind it.
	errand  *errand
	release *release
	began   time.Time
	// afterAnswer is set if the errand had its answer by then.
	afterAnswer bool
	dead        bool
	cancel      context.CancelFunc
	// troubled is set once a fault has struck it, and lag is the most that each leg of its exchanges takes, if it is slow.
	troubled bool
	lag      time.Duration

	// A worker knows when its message was sent, and when it last heard back about a write that it sent.
	sentAt, lastSend time.Time
	// lastHeard is when any tool last answered it, and checked is the earliest that a tool's worker can have read the pauses.
	lastHeard, checked time.Time
	// A tool serves a call. If it is to make it, looked and granted are the earliest that a worker can have last checked it, and have granted it.
	call            *call
	looked, granted time.Time
}

type processKey struct{}

// spawn starts a process. then hears how it ended.
func (w *world) spawn(p process, work func(context.Context) error, then func(error)) {
	if w.halted {
		return
	}
	w.alive, w.born = w.alive+1, w.born+1
	p.world, p.id, p.began = w, w.born, time.Now()
	ctx, cancel := context.WithTimeout(context.WithValue(context.Background(), processKey{}, &p), lifetime)
	p.cancel = cancel
	p.tell("starts")
	go func() {
		err := errDied
		defer func() {
			cause := recover()
			w.arrive(arrival{process: p.id, admit: func() { then(p.end(err, cause)) }})
		}()
		err = work(ctx)
	}()
}

// end returns what the process's caller hears, which is nothing if it dies at the last moment.
func (p *process) end(err error, panicked any) error {
	if panicked != nil {
		p.broke("P5", "%s panicked: %v", p.name, panicked)
	}
	p.cancel()
	if p.dead || p.strikes(death) {
		err = errDied
	}
	p.alive--
	p.tell("ends: %v", err)
	return err
}

func (p *process) strikes(h hazard) bool {
	struck := p.world.strikes(h)
	p.troubled = p.troubled || struck
	return struck
}

func (p *process) tell(format string, args ...any) {
	if p.narrate {
		p.world.tell("%s#%d "+format, append([]any{p.name, p.id}, args...)...)
	}
}

// exchange takes the calling process across a boundary. It can die or be frozen on either
// side. A frozen one goes on as if no deadline had passed, so only the product's own checks
// stop it. serve runs on the scheduler's goroutine, and its first reply counts.
func exchange[T any](ctx context.Context, label string, serve func(p *process, reply func(T, error))) (value T, err error) {
	p := ctx.Value(processKey{}).(*process)
	if p.dead {
		return value, errDied
	}
	done, replied := make(chan struct{}), false
	reply := func(v T, e error) {
		if !replied {
			value, err, replied = v, e, true
			p.after(p.delay(), func() {
				p.tell("%s: %v", label, e)
				close(done)
			})
		}
	}
	p.arrive(arrival{process: p.id, label: label, admit: func() {
		p.after(p.delay(), func() {
			p.dead = p.dead || p.halted || p.strikes(death)
			if !p.dead {
				serve(p, reply)
				return
			}
			p.tell("dies before %s", label)
			err = errDied
			p.cancel()
			close(done)
		})
	}})
	<-done
	return value, err
}

// cross is exchange for a port that answers at once.
func cross[T any](ctx context.Context, label string, serve func(*process) (T, error)) (T, error) {
	return exchange(ctx, label, func(p *process, reply func(T, error)) { reply(serve(p)) })
}

// send is cross for a port that answers with nothing.
func send(ctx context.Context, label string, serve func(*process) error) error {
	_, err := cross(ctx, label, func(p *process) (struct{}, error) { return struct{}{}, serve(p) })
	return err
}

// together makes one request for the same ones that a process makes at once. Nothing else tells them apart, so their order would be a race.
func together[T any](ctx context.Context, label string, request func() (T, error)) (T, error) {
	p := ctx.Value(processKey{}).(*process)
	value, err, _ := p.twins.Do(fmt.Sprint(p.id, p.round.Load(), label), func() (any, error) { return request() })
	return value.(T), err
}

// delay is one leg of an exchange.
func (p *process) delay() time.Duration {
	if p.strikes(freeze) {
		return pick(p.world, p.upTo(20*time.Second), p.upTo(lifetime), lifetime+p.upTo(3*lifetime))
	}
	if p.lag > 0 {
		return p.upTo(p.lag + tick)
	}
	if p.oneIn(p.weather.briskness) {
		return tick
	}
	return 0
}

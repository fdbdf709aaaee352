package rig

import (
	"context"
	"sync"

	"interlock/internal/domain/model"
)

// Point is a boundary at which a worker or a tool can die.
type Point string

// The points. A worker passes the first five, and a tool the last two.
const (
	BeforeCommit Point = "before a journal commit"
	AfterCommit  Point = "after a journal commit"
	AfterModel   Point = "after the model replied"
	BeforeInvoke Point = "before a tool was invoked"
	AfterInvoke  Point = "after a tool answered"
	BeforeLedger Point = "before a ledger commit"
	AfterLedger  Point = "after a ledger commit"
)

type killerKey struct{}

// mortal gives a process a context whose end is its death: nothing it then tries reaches a port.
func mortal(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, kill := context.WithCancel(ctx)
	return context.WithValue(ctx, killerKey{}, kill), kill
}

// At calls hook at every point that a live process passes, which can be several at once. If it returns true, the process dies there.
func (r *Rig) At(hook func(Point) (die bool)) { r.hook.Store(&hook) }

// DieAt kills the process that is the nth, from now, to pass a point.
func (r *Rig) DieAt(point Point, nth int) {
	var mu sync.Mutex
	r.At(func(p Point) bool {
		mu.Lock()
		defer mu.Unlock()
		if p == point {
			nth--
		}
		return p == point && nth == 0
	})
}

func (r *Rig) pass(ctx context.Context, point Point) error {
	kill, isProcess := ctx.Value(killerKey{}).(context.CancelFunc)
	if hook := r.hook.Load(); hook != nil && isProcess && ctx.Err() == nil && (*hook)(point) {
		kill()
	}
	return ctx.Err()
}

type mortalModel struct {
	model.Model
	rig *Rig
}

func (m mortalModel) Converse(ctx context.Context, request model.Request) (model.Reply, *model.Failure) {
	defer func() { _ = m.rig.pass(ctx, AfterModel) }()
	return m.Model.Converse(ctx, request)
}

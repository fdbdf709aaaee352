package worker

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"interlock/internal/base/parallel"
	"interlock/internal/domain/core"
	"interlock/internal/domain/pause"
	"interlock/internal/domain/quota"
	"interlock/internal/state/journal"
	"interlock/shared/fault"
)

const (
	// freshFor spares the pauses, and the counts of spend, a read at every action.
	freshFor = time.Second
	// joinGrace is how long a session has between joining the lines and taking its lease.
	joinGrace = 30 * time.Second
)

// limiter reads the pauses, the quotas and the lines for a worker.
type limiter struct {
	*session
	// waited is how long the run's message was in the queue.
	waited       time.Duration
	paused       pause.Set
	pausesReadAt time.Time
	// spend was read at spendReadAt, after so many of the session's counts.
	spend       quota.Room
	spendReadAt time.Time
	spendCounts int
	// turn is the places at which the run was seen to be at the front of its lines, and ahead as in core.Restraint.
	turn  quota.Places
	ahead int
}

// restrain returns as much of an action as may be done now.
func (l *limiter) restrain(ctx context.Context, action core.Action) (core.Action, error) {
	measures, restrainable := l.run.Needs(action)
	if !restrainable {
		return action, nil
	}
	room, err := l.refresh(ctx, action, measures)
	if err != nil {
		return nil, fmt.Errorf("reading the pauses and the quotas: %w", err)
	}
	// What is left to read matters only to an action that has got this far.
	restraint := core.Restraint{Paused: l.paused, Room: room}
	switch a := l.run.Restrain(action, restraint).(type) {
	case core.Ask:
		err = l.takeTurn(ctx)
		restraint.Ahead, l.ahead = l.ahead, 0 // It is true only of the first call.
	case core.Gate:
		restraint.NoRoomToAsk, err = l.stillFull(ctx)
	case core.Execute:
		if a.Calls[0].Begun {
			restraint.Later, err = l.later(ctx, a.Calls[0])
		}
	}
	return l.run.Restrain(action, restraint), err
}

// refresh reads, in one round trip, whatever an action needs that is not fresh. The pauses never are for a write.
// Spend is read with them at the gate too, since a model call comes next.
func (l *limiter) refresh(ctx context.Context, action core.Action, measures []quota.Measure) (room quota.Room, _ error) {
	_, use := l.run.Uncommitted()
	now, pending := l.Now(), journal.Metered{Quotas: l.Quotas, Use: use}
	execute, _ := action.(core.Execute)
	_, gating := action.(core.Gate)
	stale, spendAlone := now.Sub(l.pausesReadAt) >= freshFor, slices.Equal(measures, []quota.Measure{quota.Spend})
	var reads []func(context.Context) error
	if stale || (len(execute.Calls) > 0 && execute.Calls[0].Ticket() != nil) {
		reads = append(reads, func(ctx context.Context) (err error) {
			l.pausesReadAt = now
			l.paused, err = l.Decisions.PausedFor(ctx, l.head.ID, now)
			return err
		})
	}
	spendFresh := now.Sub(l.spendReadAt) < freshFor && l.spendCounts == l.counts && l.Quotas.Negligible(use)
	if (spendAlone && !spendFresh) || (gating && stale) {
		reads = append(reads, func(ctx context.Context) (err error) {
			l.spendReadAt, l.spendCounts = now, l.counts
			l.spend, err = l.Journal.Limits.Room(ctx, l.head, pending, now, quota.Spend)
			return err
		})
	}
	if gating && l.askedAboutReads == nil {
		reads = append(reads, func(ctx context.Context) error {
			asked, err := l.Journal.Approvals.AskedAboutReads(ctx, l.head.Caller)
			l.askedAboutReads = &asked
			return err
		})
	}
	if !spendAlone && len(measures) > 0 {
		reads = append(reads, func(ctx context.Context) (err error) {
			room, err = l.Journal.Limits.Room(ctx, l.head, pending, now, measures...)
			return err
		})
	}
	err := parallel.Do(ctx, reads...)
	if spendAlone {
		room = l.spend
	}
	return room, err
}

// stillFull spares a tool and the journal a try at the gate, while a run that waits for room to ask would find none.
func (l *limiter) stillFull(ctx context.Context) (*quota.Quota, error) {
	limit, limited := l.Quotas.Of(quota.OpenApprovals)
	if hold := l.run.State.Hold; !limited || hold == nil || hold.Code != fault.CodeTooManyApprovals {
		return nil, nil
	}
	open, err := l.Journal.Approvals.CountOpen(ctx, l.head.Caller)
	if int64(open) < limit.Limit {
		return nil, err
	}
	return &limit, err
}

// takeTurn lets go of a run that is not at the front of its lines. One that has been there goes on while it keeps its places.
func (l *limiter) takeTurn(ctx context.Context) error {
	if l.head.Places.Tenant.IsZero() { // It joins before it looks, so that runs which race see each other.
		if err := l.commit(ctx, journal.Change{Standing: quota.Working, Due: l.Now().Add(joinGrace)}); err != nil {
			return err
		}
	} else if l.turn == l.head.Places {
		return nil
	}
	share := quota.ShareOf(l.Workers)
	at, err := l.Journal.Limits.Position(ctx, l.head, share, l.Now())
	if err != nil {
		return fmt.Errorf("reading the lines: %w", err)
	}
	standing := quota.Stand(at, l.head.Places, share, l.waited)
	if standing != quota.Working {
		return cmp.Or(l.commit(ctx, journal.Change{Standing: standing, Due: l.Now().Add(recheckEvery)}), errLetGo)
	}
	l.turn, l.ahead = l.head.Places, at.User
	return nil
}

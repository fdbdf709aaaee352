package worker_test

import (
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"interlock/internal/domain/actions"
	"interlock/internal/domain/run"
	"interlock/internal/test/rig"
	"interlock/shared/contract"
)

type planShape = func(*billing, *planSpec)

func planShapes() map[string]planShape {
	return map[string]planShape{"bare": (*billing).bare, "with facts": (*billing).withFacts, "with a look-up": (*billing).withLookUp}
}

func proBasicPro() scripts {
	return scripts{"a": {moveTo("pro")}, "b": {moveTo("basic")}, "c": {moveTo("pro")}, "d": {moveTo("pro")}}
}

func TestF29ProBasicProEndsOnPro(t *testing.T) {
	t.Parallel()
	each(t, planShapes(), func(t *testing.T, shape planShape) {
		s, b := billed(t, shape, false)
		s.script(proBasicPro())
		for _, name := range []string{"a", "b", "c"} {
			s.Run(rig.Request(name))
			s.wantTold(name, "SUCCEEDED")
		}
		s.Run(rig.Request("d"))
		s.wantTold("d", "ALREADY_APPLIED", s.get(rig.Request("c").RunID()).Effects[0].ID)
		b.wantWrites(t, "[pro basic pro]")
	})
}

func TestF29OneRunGoesThereAndBackWhateverDies(t *testing.T) {
	t.Parallel()
	rig.AtEveryDeath(t, func(t *testing.T, arm func(*rig.Rig)) {
		s, b := billed(t, (*billing).withLookUp, false)
		s.script(scripts{"a": {moveTo("pro"), moveTo("basic"), moveTo("pro"), moveTo("pro")}})
		arm(s.Rig)
		id := s.Run(rig.Request("a")).ID
		b.wantWrites(t, "[pro basic pro]")
		s.wantActions(id, actions.Succeeded, actions.Succeeded, actions.Succeeded, actions.AlreadyApplied)
	})
}

func TestF29AChangeBehindTheToolsBackEndsARepeat(t *testing.T) {
	t.Parallel()
	shapes := planShapes()
	delete(shapes, "bare") // It has no way to know.
	each(t, shapes, func(t *testing.T, shape planShape) {
		s, b := billed(t, shape, false)
		s.script(proBasicPro())
		s.Run(rig.Request("a"))
		b.edit(func(b *billing) { b.Plan = "basic" })
		s.Run(rig.Request("c"))
		s.Run(rig.Request("d"))
		b.wantWrites(t, "[pro pro]")
	})
}

func TestF29ADelayedFirstRequestNeverOverwritesTheSecond(t *testing.T) {
	t.Parallel()
	each(t, map[string]func(scene, *billing){
		"its worker died before it asked": func(s scene, _ *billing) { s.DieAt(rig.AfterModel, 1) },
		"its worker died with the grant":  func(s scene, _ *billing) { s.DieAt(rig.BeforeInvoke, 2) },
		"it was throttled":                func(_ scene, b *billing) { b.edit(func(b *billing) { b.throttled = "pro" }) },
	}, func(t *testing.T, delay func(scene, *billing)) {
		s, b := billed(t, (*billing).withLookUp, false)
		s.script(proBasicPro())
		delay(s, b)
		first := s.Send(rig.Request("a"))
		s.Clock.Skip(time.Second)
		s.Send(rig.Request("b"))
		b.edit(func(b *billing) { b.throttled = "" })
		s.elapse(10 * time.Minute)
		b.wantWrites(t, "[basic]")
		s.wantTold("a", "superseded")
		s.wantActions(first, actions.Failed)
	})
}

// The invocation that carries the first ticket is held up on its way, and arrives once the plan has been changed again.
func TestF29ALateDeliveryOfTheFirstTicketChangesNothing(t *testing.T) {
	t.Parallel()
	each(t, planShapes(), func(t *testing.T, shape planShape) {
		s, b := billed(t, shape, false)
		s.script(proBasicPro())
		var late atomic.Bool
		s.Outages.Lambda.Begin(http.StatusTooManyRequests, func(request contract.Request) bool {
			if executes(request) && !late.Swap(true) {
				s.elapse(7 * time.Minute) // Another worker takes the run over, and makes the write.
				s.Send(rig.Request("b"))
			}
			return false
		})
		s.Send(rig.Request("a"))
		s.elapse(7 * time.Minute)
		s.WantEnd(s.get(rig.Request("a").RunID()), run.FinalAnswer, "")
		b.wantWrites(t, "[pro basic]")
		s.Run(rig.Request("c"))
		b.wantWrites(t, "[pro basic pro]")
	})
}

func TestF29ADelayedRequestNeverOverwritesALaterOneThatFoundNothingToDo(t *testing.T) {
	t.Parallel()
	each(t, planShapes(), func(t *testing.T, shape planShape) {
		s, b := billed(t, shape, false)
		s.script(proBasicPro())
		s.Run(rig.Request("a"))
		s.DieAt(rig.AfterModel, 1)
		s.Clock.Skip(time.Second)
		delayed := s.Send(rig.Request("b"))
		s.Clock.Skip(time.Second)
		kept := s.Send(rig.Request("c"))
		s.elapse(10 * time.Minute)
		b.wantWrites(t, "[pro]")
		s.wantActions(kept, actions.AlreadyApplied)
		s.wantActions(delayed, actions.Failed)
		s.wantTold("b", "superseded")
	})
}

func TestF29OneReplyGoesThereAndBack(t *testing.T) {
	t.Parallel()
	s, b := billed(t, (*billing).bare, false)
	both := moveTo("basic")
	both.Content = append(both.Content, moveTo("pro").Content...)
	s.script(scripts{"a": {moveTo("pro"), both}})
	s.Run(rig.Request("a"))
	b.wantWrites(t, "[pro basic pro]")
}

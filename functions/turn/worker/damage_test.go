package worker_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"interlock/internal/domain/actions"
	"interlock/internal/domain/run"
	"interlock/internal/test/bank"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
)

func cutShort(value []byte) []byte { return value[:len(value)/2] }

func TestAWriteThatWaitedOnADamagedRunIsNotLeftWaiting(t *testing.T) {
	t.Parallel()
	s, asked := sofa(t, rig.Config{NoTail: true})
	s.script(scripts{"again": {Call(Use(asked.Tool, string(asked.Arguments)))}})
	again := s.Run(rig.Request("again")).ID
	rewrite(t, s.Runs, records(s.Runs, "run#"+asked.RunID, "events#")[0], cutShort)
	s.elapse(10 * time.Minute)
	s.WantEnd(s.get(asked.RunID), run.Failed, "record_corrupt")
	s.wantActions(again, actions.Uncertain)
}

func TestAPendingRefundIsWatchedThoughItsResultIsDamaged(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.Config{NoTail: true})
	s.script(scripts{"a": {Call(rig.Refund("pi_mug", 1200))}})
	s.Bank.Inject(bank.PendRefund)
	s.DieAt(rig.AfterModel, 2)
	id := s.Send(rig.Request("a"))
	keys := records(s.Runs, "run#"+id, "events#")
	rewrite(t, s.Runs, keys[len(keys)-1], cutShort)
	s.elapse(10 * time.Minute)
	s.WantEnd(s.get(id), run.Failed, "record_corrupt")
	s.Bank.Move("pending", "failed")
	s.elapse(20 * time.Minute)
	s.wantActions(id, actions.Failed)
}

func TestADamagedRunListsTheWritesThatItMade(t *testing.T) {
	t.Parallel()
	const commits = 6
	for lost := range commits {
		t.Run(fmt.Sprint("record ", lost), func(t *testing.T) {
			t.Parallel()
			s := newScene(t, rig.Config{NoTail: true})
			s.script(scripts{"a": {Call(rig.Refund("pi_mug", 1200)), Call(rig.Refund("pi_kettle", 4500))}})
			s.DieAt(rig.AfterModel, 3)
			id := s.Send(rig.Request("a"))
			keys := records(s.Runs, "run#"+id, "events#")
			if len(keys) != commits {
				t.Fatalf("the run has %d records", len(keys))
			}
			rewrite(t, s.Runs, keys[lost], cutShort)
			s.elapse(10 * time.Minute)
			s.WantEnd(s.get(id), run.Failed, "record_corrupt")
			s.wantPaid("[1200 4500]")
			s.wantActions(id, actions.Succeeded, actions.Succeeded)
		})
	}
}

func TestAWriteThatWaitedOnADamagedRunIsNotTakenForItsEdit(t *testing.T) {
	t.Parallel()
	s, asked := sofa(t, rig.Config{NoTail: true})
	s.script(scripts{"again": {Call(Use(asked.Tool, string(asked.Arguments)))}})
	again := s.Run(rig.Request("again")).ID
	s.Cast(rig.Approver(1), asked, edit("pi_sofa", 100), http.StatusOK, "")
	s.DieAt(rig.AfterModel, 1)
	s.Drain()
	rewrite(t, s.Runs, records(s.Runs, "run#"+asked.RunID, "events#")[0], cutShort)
	s.elapse(10 * time.Minute)
	s.wantPaid("[100]")
	s.wantActions(asked.RunID, actions.Succeeded)
	s.wantActions(again, actions.Uncertain)
}

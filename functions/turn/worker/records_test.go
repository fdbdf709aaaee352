package worker_test

import (
	"bytes"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"interlock/internal/domain/actions"
	"interlock/internal/domain/run"
	"interlock/internal/state/store"
	"interlock/internal/test/bank"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
)

func TestAStoreErrorDoesNotFreezeARun(t *testing.T) {
	t.Parallel()
	each(t, map[string]int64{"one error": 1, "three in a row": 3}, func(t *testing.T, errs int64) {
		for nth, more := int64(1), true; more; nth++ {
			var uses atomic.Int64
			var mended atomic.Bool
			s := newScene(t, rig.Config{Open: tap("runs", func(bool) error {
				if use := uses.Add(1); use >= nth && use < nth+errs && !mended.Load() {
					return errors.New("the table is unreachable")
				}
				return nil
			})})
			s.script(scripts{"a": {Call(rig.Refund("pi_mug", 1200))}})
			request := rig.Request("a")
			for range 1 + errs {
				if s.Deliver(testkit.Encode(t, request)) {
					break
				}
			}
			more = uses.Load() >= nth
			mended.Store(true)
			s.elapse(time.Minute)
			if view := s.get(request.RunID()); view.Reason != run.FinalAnswer {
				t.Fatalf("a minute after use %d of the table failed, the run is %s %v", nth, view.Status, view.Error)
			}
			s.WantRefunds(1, 1)
		}
	})
}

// records returns the keys in a table that start so, in order.
func records(table *rig.Table, partition, sort string) (keys []store.Key) {
	for _, w := range table.Dump() {
		if strings.HasPrefix(w.Partition, partition) && strings.HasPrefix(w.Sort, sort) {
			keys = append(keys, w.Key)
		}
	}
	return keys
}

// rewrite changes a stored value, and nothing else about its item.
func rewrite(t *testing.T, table *rig.Table, key store.Key, change func([]byte) []byte) {
	item, err := table.Get(t.Context(), key)
	testkit.Must(t, err)
	item.Value = change(item.Value)
	testkit.Must(t, table.Commit(t.Context(), store.Write{Item: item, IfRev: store.Any}))
}

func TestARunWithANewerRecordWaitsForANewerWorker(t *testing.T) {
	t.Parallel()
	type newer struct {
		partition, sort string
		last            bool
		status          int
	}
	id := inConversation("a").RunID()
	each(t, map[string]newer{
		"its first events": {"run#" + id, "events#", false, http.StatusOK},
		"its last events":  {"run#" + id, "events#", true, http.StatusOK},
		"its head":         {"run#" + id, "head", false, http.StatusServiceUnavailable},
		"an earlier turn":  {"conversation#", "turn#", false, 0},
	}, func(t *testing.T, c newer) {
		s := newScene(t, rig.Config{NoTail: true})
		s.script(scripts{"a": {Call(rig.Refund("pi_mug", 1200))}})
		s.Run(inConversation("earlier"))
		s.DieAt(rig.AfterInvoke, 2) // The refund is made, and the run does not know.
		s.Send(inConversation("a"))
		next, asked := s.Send(inConversation("b")), len(s.Model.Requests())

		keys := records(s.Runs, c.partition, c.sort)
		if c.last {
			slices.Reverse(keys)
		}
		var format []byte
		future := []byte(`"format":999`)
		rewrite(t, s.Runs, keys[0], func(value []byte) []byte {
			format = regexp.MustCompile(`"format":\d+`).Find(value)
			return bytes.Replace(value, format, future, 1)
		})
		s.elapse(time.Hour)
		if calls := len(s.Model.Requests()) - asked; calls > 0 || len(s.Queue.Dead()) > 0 || s.get(next).Status != run.Queued {
			t.Fatalf("the model was called %d times, the next turn is %s, and the dead letters are %+v", calls, s.get(next).Status, s.Queue.Dead())
		}
		if c.status != 0 {
			s.Want(rig.Customer(), "GET /v1/runs/"+id, "", "", c.status, "record_too_new")
		}
		if !slices.ContainsFunc(s.Metrics(), func(d rig.Datum) bool { return d.Series == "RecordsTooNew" && d.Value > 0 }) {
			t.Error("no alarm would sound")
		}

		rewrite(t, s.Runs, keys[0], func(value []byte) []byte { return bytes.Replace(value, future, format, 1) })
		s.elapse(70 * time.Minute)
		s.WantEnd(s.get(id), run.FinalAnswer, "")
		s.WantEnd(s.get(next), run.FinalAnswer, "")
		s.wantActions(id, actions.Succeeded)
		s.WantRefunds(1, 1)
	})
}

func TestADamagedRunStillPutsItsWriteToAPerson(t *testing.T) {
	t.Parallel()
	each(t, map[string]int{"first record": 0, "middle record": 1, "last record": 2}, func(t *testing.T, halves int) {
		cfg := withClerk()
		cfg.NoTail = true
		s, whole := newScene(t, cfg), Call(rig.Refund("pi_kettle", 1000)) // It is the day's whole ceiling.
		s.script(scripts{"a": {Call(Use("list_payments", "{}")), whole}, "full": {Call(rig.Refund("pi_mug", 1))}, "freed": {whole}})
		s.Bank.Inject(bank.StoredError)
		s.At(func(p rig.Point) bool { return p == rig.AfterInvoke && s.Bank.Requests() > 0 })
		id := s.Send(rig.Request("a"))
		s.At(func(rig.Point) bool { return false })
		keys := records(s.Runs, "run#"+id, "events#")
		rewrite(t, s.Runs, keys[(len(keys)-1)*halves/2], func(value []byte) []byte { return value[:len(value)/2] })

		s.elapse(time.Hour)
		view, pending := s.get(id), s.Pending()
		if view.Reason != run.NeedsHuman || len(pending) != 1 || pending[0].Kind != run.AboutOutcome || !strings.Contains(string(pending[0].Arguments), "pi_kettle") {
			t.Fatalf("the run is %s %s, and people are asked %+v", view.Status, view.Reason, pending)
		}
		s.wantActions(id, actions.Uncertain)
		s.WantWaiting(s.Run(rig.Request("full")))
		s.Decide(pending[0].Approval, run.DidNotHappen)
		s.elapse(time.Minute)
		s.wantActions(id, actions.Failed)
		s.Send(rig.Request("freed"))
		s.wantPaid("[1000]")
		s.Want(rig.Operator(), "GET /v1/effects?status=uncertain", "", "", http.StatusOK, `"effects":[]`)
	})
}

func TestTheSweepDoesNotFeedABacklog(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.Config{})
	s.post("a", "hello")
	s.Queue.Take()
	sweep := s.Round() // One function, which stays warm.
	pass := func(minutes int) {
		for range minutes {
			s.Clock.Skip(time.Minute)
			_, err := sweep.Run(t.Context())
			testkit.Must(t, err)
		}
	}
	pass(30)
	if wakeUps := len(s.Queue.Take()); wakeUps < 1 || wakeUps > 4 {
		t.Fatalf("a queued run was woken %d times in half an hour", wakeUps)
	}
	pass(32) // Every one of those was lost.
	s.Drain()
	s.WantEnd(s.get(inConversation("a").RunID()), run.FinalAnswer, "")
}

func TestANewerLedgerRecordHoldsItsRunAndRaisesTheAlarm(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.Config{})
	s.script(scripts{"a": {Call(rig.Refund("pi_mug", 100))}, "b": {Call(rig.Refund("pi_mug", 200))}})
	s.Run(rig.Request("a"))
	lock := records(s.Ledger, "resource#", "lock")[0]
	var sound []byte
	rewrite(t, s.Ledger, lock, func(value []byte) []byte {
		sound = value
		return []byte(`{"format":999}`)
	})
	id := s.Send(rig.Request("b"))
	s.wantWaitingOut(id, "record_too_new")
	if !strings.Contains(s.MetricLog.String(), "RecordsTooNew") {
		t.Error("no alarm would sound")
	}
	rewrite(t, s.Ledger, lock, func([]byte) []byte { return sound })
	s.wantRecovered(id)
	s.WantRefunds(2, 2)
}

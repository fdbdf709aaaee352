package worker_test

import (
	"testing"
	"time"

	. "interlock/internal/testkit/converse"
	"interlock/internal/testkit/rig"
	"interlock/shared/actions"
	"interlock/shared/run"
)

func cutShort(value []byte) []byte { return value[:len(value)/2] }

func TestAWriteThatWaitedOnADamagedRunIsNotLeftWaiting(t *testing.T) {
	t.Parallel()
	s, asked := sofa(t, rig.Config{})
	s.script(scripts{"again": {Call(Use(asked.Tool, string(asked.Arguments)))}})
	again := s.Run(rig.Request("again")).ID
	rewrite(t, s.Runs, records(s.Runs, "run#"+asked.RunID, "events#")[0], cutShort)
	s.elapse(10 * time.Minute)
	s.WantEnd(s.get(asked.RunID), run.Failed, "record_corrupt")
	s.wantActions(again, actions.Uncertain)
}

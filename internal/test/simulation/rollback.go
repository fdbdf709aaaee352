package simulation

import (
	"regexp"
	"strings"
	"time"

	"interlock/internal/state/store"
)

var formatMark = regexp.MustCompile(`^\{"format":\d+`)

// rollback is a time for which an older release is back. The product is the same throughout:
// the store shows the processes that start in that time a higher format on whatever the newer release wrote.
type rollback struct {
	// The newer release is deployed at upgrade, taken out at from, and put back at until.
	upgrade, from, until time.Time
	// eventsOnly leaves all but the journals' events readable.
	eventsOnly bool
	// newer has the revisions that the newer release wrote.
	newer map[string]bool
}

func (w *world) planRollback() {
	if !w.strikes(rolledBack) {
		return
	}
	r := &w.rollback
	r.upgrade, r.eventsOnly, r.newer = w.start.Add(pick(w, 0, w.upTo(5*time.Second))), w.oneIn(2), map[string]bool{}
	r.from = r.upgrade.Add(w.upTo(pick(w, 5*time.Second, 2*lifetime)))
	r.until = r.from.Add(w.upTo(20 * time.Minute))
	w.after(time.Until(r.from), func() { w.tell("the older release is back") })
	w.after(time.Until(r.until), func() {
		w.tell("the newer release is back")
		w.sweeper = newSweeper()
	})
}

func (p *process) beganIn(from, until time.Time) bool {
	return !p.began.Before(from) && p.began.Before(until)
}

func (p *process) markNewer(writes []store.Write) {
	if r := p.rollback; p.beganIn(r.upgrade, r.from) {
		for _, write := range writes {
			r.newer[write.Rev] = !write.Delete && (!r.eventsOnly || strings.HasPrefix(write.Sort, eventsPrefix))
		}
	}
}

// sees returns an item as this process's release finds it.
func (p *process) sees(item store.Item) store.Item {
	if r := p.rollback; r.newer[item.Rev] && p.beganIn(r.from, r.until) {
		p.troubled = true
		p.count("records that were too new")
		item.Value = formatMark.ReplaceAll(item.Value, []byte(`{"format":1000`))
	}
	return item
}

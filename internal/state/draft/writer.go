package draft

import (
	"context"
	"encoding/json"
	"strings"
	"sync"
	"time"
)

// maxBytes keeps a draft in one item. The rest of a longer reply comes when it is committed.
const maxBytes = 60 << 10

// Writer publishes one reply as it is written, without ever holding up the model's stream.
type Writer struct {
	Table *Table
	RunID string
	Seq   int
	// Show returns what may be shown of the text so far. Empty leaves the draft as it is.
	Show func(written string) string
	Now  func() time.Time

	mu      sync.Mutex
	written strings.Builder
	// stop and done are nil until there is text.
	stop, done chan struct{}
	// draft is the item as it was last seen.
	draft Draft
}

// Write takes the next of the model's text.
func (w *Writer) Write(ctx context.Context, delta string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.written.WriteString(delta)
	if w.stop == nil && delta != "" {
		w.stop, w.done = make(chan struct{}), make(chan struct{})
		go w.publish(ctx)
	}
}

// Close clears the text, whose reply is now to be committed or given up.
func (w *Writer) Close(ctx context.Context) {
	if w.stop == nil {
		return
	}
	close(w.stop)
	<-w.done
	if w.draft.Seq == w.Seq {
		w.draft.Seq, w.draft.Text = 0, ""
		_ = w.Table.put(ctx, w.RunID, &w.draft) // It lapses otherwise.
	}
}

// publish slows down as the draft grows, since a write is charged by the kilobyte. So its cost by the second is constant.
func (w *Writer) publish(ctx context.Context) {
	defer close(w.done)
	for published := 0; ; {
		w.mu.Lock()
		written := w.written.String()
		w.mu.Unlock()
		if len(written) > published && w.flush(ctx, written) {
			published = len(written)
		}
		select {
		case <-w.stop:
			return
		case <-time.After(w.Table.Pace * time.Duration(1+len(written)>>10)):
		}
	}
}

// flush reports whether a watcher has all that may be shown. A failure is tried again at the next turn.
func (w *Writer) flush(ctx context.Context, written string) bool {
	if !w.watched() {
		w.draft, _ = w.Table.Get(ctx, w.RunID)
	}
	if !w.watched() || w.draft.Seq > w.Seq {
		return false
	}
	text := w.Show(written)
	encoded, _ := json.Marshal(text) // Strings always encode.
	if text == "" || len(encoded) > maxBytes || (w.draft.Seq == w.Seq && text == w.draft.Text) {
		return true
	}
	w.draft.Seq, w.draft.Text = w.Seq, text
	if w.Table.put(ctx, w.RunID, &w.draft) != nil {
		w.draft.WatchedUntil = time.Time{} // So that it is read again.
	}
	return w.watched()
}

func (w *Writer) watched() bool { return w.Now().Before(w.draft.WatchedUntil) }

package journal

import (
	"context"
	"fmt"
	"slices"

	"interlock/internal/base/redact"
	"interlock/internal/domain/run"
	"interlock/internal/state/record"
	"interlock/internal/state/store"
)

// A summary of earlier turns must go when any of them does, which is before the journal of the run that made it.
// So that journal holds only the event, and the conversation holds the text.
const summaryPrefix = "summary#"

// storedRecap is the summary that later runs start from.
type storedRecap struct {
	run.Recap
	Placeholders redact.Table `json:"placeholders,omitempty"`
}

func summaryKey(head Head, seq int) store.Key {
	return store.Key{Partition: conversationKey(head).Partition, Sort: fmt.Sprintf("%s%s#%d", summaryPrefix, head.ID, seq)}
}

func summarizesTurns(event run.Event) bool {
	return event.Compacted != nil && event.Compacted.Turns > 0 && event.Compacted.Text != ""
}

// summariesIn returns the texts by the numbers of their events, of which the last is given.
func summariesIn(events []run.Event, last int) map[int]string {
	texts := map[int]string{}
	for i, event := range events {
		if summarizesTurns(event) {
			texts[last-len(events)+1+i] = event.Compacted.Text
		}
	}
	return texts
}

func withoutSummaries(events []run.Event) batch {
	stored := slices.Clone(events)
	for i, event := range events {
		if summarizesTurns(event) {
			bare := *event.Compacted
			bare.Text, bare.Apart = "", true
			stored[i].Compacted = &bare
		}
	}
	return stored
}

// restoreSummary gives a stored event its text back. If that has gone, the run goes on as if it had been given no summary.
func (j Conversations) restoreSummary(ctx context.Context, head Head, entry Entry) error {
	compaction := entry.Compacted
	if compaction == nil || !compaction.Apart {
		return nil
	}
	text, _, err := record.Get[string](ctx, j.table, summaryKey(head, entry.Seq))
	if err != nil && !record.Damaged(err) {
		return err
	}
	compaction.Text, compaction.Apart = text, false
	if text == "" {
		compaction.Recap, compaction.Flaw = run.Recap{}, "expired"
	}
	return nil
}

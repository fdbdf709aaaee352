package journal

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"interlock/internal/base/parallel"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/state/record"
	"interlock/internal/state/store"
	"interlock/shared/actor"
	"interlock/shared/fault"
)

// maxUnindexed bounds the turns that are searched for the runs of a conversation from format 1.
const maxUnindexed = 200

// Transcript returns the latest messages of a caller's conversation, or those before a cursor. next leads further back.
// If it has only ever been in shadow mode, they are those of that.
func (v Viewer) Transcript(ctx context.Context, caller actor.Actor, id string, page Page) (t views.Transcript, next string, err error) {
	owner := Head{Caller: caller, Summary: run.Summary{ConversationID: id}}
	t, next, err = v.TranscriptOf(ctx, owner, page)
	if fault.Is(err, fault.CodeConversationNotFound) {
		owner.Mode = run.Shadow
		return v.TranscriptOf(ctx, owner, page)
	}
	return t, next, err
}

// TranscriptOf is Transcript for the conversation that a run is in.
func (v Viewer) TranscriptOf(ctx context.Context, owner Head, page Page) (t views.Transcript, next string, err error) {
	c, rev, err := record.Get[conversation](ctx, v.Conversations.table, conversationKey(owner))
	if err != nil || rev == store.Absent {
		return t, "", cmp.Or[error](err, fault.New(fault.NotFound, fault.CodeConversationNotFound, "there is no such conversation"))
	}
	requests, further, err := v.Conversations.requests(ctx, owner, c, page)
	if err != nil {
		return t, "", err
	}
	t = views.Transcript{ID: owner.ConversationID, HandedOff: c.HandedOff != "", Messages: []views.Message{}}
	room := maxThreadBytes
	for some := range slices.Chunk(requests, 8) {
		exchanges, err := parallel.Map(ctx, some, func(ctx context.Context, r indexed) ([]views.Message, error) { return v.Exchange(ctx, r.RunID) })
		if err != nil {
			return t, "", err
		}
		for i, exchange := range exchanges {
			encoded, _ := json.Marshal(exchange) // It has been JSON before.
			room -= len(encoded)
			if room < 0 && len(t.Messages) > 0 && some[i].cursor != "" {
				return t.InOrder(), next, nil
			}
			t.Messages, next = slices.Concat(exchange, t.Messages), some[i].cursor
		}
	}
	return t.InOrder(), further, nil
}

// Exchange is a run's request, and what there is to read of its answer. One that is removed or cannot be read has neither.
func (v Viewer) Exchange(ctx context.Context, id string) ([]views.Message, error) {
	var request run.Request
	var view run.View
	head, err := v.Head(ctx, id)
	if err == nil && head.Removed == "" && !head.Direct {
		request, err = v.Request(ctx, head)
	}
	if err == nil && request.Agent != "" {
		view, err = v.View(ctx, head)
	}
	if record.Unreadable(err) || (err == nil && view.ID == "") {
		return nil, nil
	}
	return views.Exchange(request.Without(v.Secrets), view, head.StoppedAt), err
}

// indexed is a request, and the cursor that leads to those before it.
type indexed struct {
	message
	cursor string
}

// requests lists a page of a conversation's, newest first.
func (j Conversations) requests(ctx context.Context, owner Head, c conversation, page Page) (found []indexed, next string, err error) {
	items, err := j.table.Range(ctx, store.Query{Partition: messageKey(owner, 0).Partition, After: page.Cursor, Reverse: true, Limit: page.Limit + 1})
	for _, item := range items[:min(len(items), page.Limit)] {
		m, err := record.Decode[message](ctx, j.table, item)
		if err != nil && !record.Damaged(err) {
			return nil, "", err
		}
		if m.RunID != "" {
			found = append(found, indexed{m, item.Sort})
		}
	}
	switch {
	case len(items) > page.Limit:
		next = items[page.Limit-1].Sort
	case err == nil && !c.Indexed:
		found, err = j.withUnindexed(ctx, owner, c, found)
	}
	return found, next, err
}

// withUnindexed adds the runs that have no message, which it finds by their turns and their places in line.
func (j Conversations) withUnindexed(ctx context.Context, owner Head, c conversation, found []indexed) (_ []indexed, err error) {
	ids := slices.Clone(c.Line)
	slices.Reverse(ids)
	err = backwards(ctx, j, owner, turnPrefix, c.Turns, maxUnindexed, func(_ int, turn storedTurn) bool {
		if !slices.Contains(ids, turn.RunID) {
			ids = append(ids, turn.RunID)
		}
		return true
	})
	for _, id := range ids {
		head, headErr := Runs(j).Head(ctx, id)
		if fault.Transient(headErr) && !record.TooNew(headErr) {
			return nil, headErr
		}
		if headErr == nil && head.Message <= 1 && !slices.ContainsFunc(found, func(r indexed) bool { return r.RunID == id }) {
			found = append(found, indexed{message: message{RunID: id}})
		}
	}
	return found, err
}

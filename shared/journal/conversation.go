package journal

import (
	"context"
	"fmt"
	"slices"

	"interlock/shared/digest"
	"interlock/shared/fault"
	"interlock/shared/model"
	"interlock/shared/record"
	"interlock/shared/store"
)

const (
	maxLine    = 100
	turnPrefix = "turn#"
)

// conversation orders the runs that share a caller and a conversation ID.
type conversation struct {
	// Line holds the active run, then those queued behind it.
	Line  []string `json:"line"`
	Turns int      `json:"turns"`
}

// turn is a run as later runs see it. A run that parked has several, and the last counts.
type turn struct {
	RunID    string          `json:"run_id"`
	Messages []model.Message `json:"messages"`
}

func conversationKey(head Head) store.Key {
	return store.Key{Partition: "conversation#" + digest.Of(head.Caller.Tenant, head.Caller.ID, head.ConversationID), Sort: "line"}
}

func turnKey(head Head, n int) store.Key {
	return store.Key{Partition: conversationKey(head).Partition, Sort: fmt.Sprintf("%s%010d", turnPrefix, n)}
}

func (j *Journal) joinConversation(ctx context.Context, tx *transaction, head Head) error {
	if head.ConversationID == "" {
		return nil
	}
	c, rev, err := record.Get[conversation](ctx, j.table, conversationKey(head))
	if err != nil {
		return err
	}
	if len(c.Line) >= maxLine {
		return fault.New(fault.Conflict, "conversation_full", "the conversation already has %d unanswered requests", maxLine)
	}
	c.Line = append(c.Line, head.ID)
	put(ctx, tx, conversationKey(head), rev, c)
	return nil
}

func (j *Journal) leaveConversation(ctx context.Context, tx *transaction, head Head, change Change) (successor string, err error) {
	if head.ConversationID == "" {
		return "", nil
	}
	c, rev, err := record.Get[conversation](ctx, j.table, conversationKey(head))
	if record.Unreadable(err) {
		return "", nil // The run must still be able to end.
	} else if err != nil {
		return "", err
	}
	if len(c.Line) > 1 && c.Line[0] == head.ID {
		successor = c.Line[1]
	}
	c.Line = slices.DeleteFunc(c.Line, func(id string) bool { return id == head.ID })
	if change.Turn != nil {
		c.Turns++
		put(ctx, tx, turnKey(head, c.Turns), store.Absent, turn{RunID: head.ID, Messages: change.Turn})
		put(ctx, tx, evidenceKey(head, c.Turns), store.Absent, change.Evidence)
	}
	put(ctx, tx, conversationKey(head), rev, c)
	return successor, nil
}

// Place reports whether it is a run's turn in its conversation, and how many turns came before.
func (j *Journal) Place(ctx context.Context, head Head) (first bool, turns int, err error) {
	if head.ConversationID == "" {
		return true, 0, nil
	}
	c, _, err := record.Get[conversation](ctx, j.table, conversationKey(head))
	if err != nil {
		return false, 0, err
	}
	for _, id := range c.Line {
		if id == head.ID {
			break
		}
		// A run whose head is unreadable never leaves the line, so it is stepped over.
		if _, err := j.Head(ctx, id); !record.Unreadable(err) {
			return false, 0, err
		}
	}
	return true, c.Turns, nil
}

package journal

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"interlock/shared/digest"
	"interlock/shared/fault"
	"interlock/shared/model"
	"interlock/shared/origin"
	"interlock/shared/record"
	"interlock/shared/run"
	"interlock/shared/store"
)

const (
	maxLine = 100
	// A conversation's other records are numbered by the turn that wrote them, so a run's starting point never changes.
	turnPrefix   = "turn#"
	recapPrefix  = "recap#"
	memoryPrefix = "memory#"
)

// conversation orders the runs that share a caller and a conversation ID.
type conversation struct {
	// Line holds the active run, then those queued behind it.
	Line []string `json:"line"`
	// Parked holds those that have left the line to wait for a person.
	Parked []string `json:"parked,omitempty"`
	// Messages counts its requests.
	Messages int `json:"messages,omitempty"`
	Turns    int `json:"turns"`
	// Recapped is how many turns the latest summary covers.
	Recapped int    `json:"recapped,omitempty"`
	Salt     string `json:"salt,omitempty"`
}

// Turn is what a run leaves to the later runs of its conversation.
type Turn struct {
	Messages []model.Message
	Evidence origin.Evidence
	// Memory is the run's own, and Recap the summary of earlier turns that it made, if any.
	Memory run.Memory
	Recap  run.Recap
}

// storedTurn is a run as later runs see it. A run that parked has several, and the last counts.
type storedTurn struct {
	RunID string `json:"run_id"`
	// Place is the number of the run's first turn, which is where it belongs.
	Place    int             `json:"place,omitempty"`
	Messages []model.Message `json:"messages"`
}

func conversationKey(head Head) store.Key {
	return store.Key{Partition: "conversation#" + digest.Of(head.Caller.Tenant, head.Caller.ID, head.ConversationID), Sort: "line"}
}

func numberedKey(head Head, prefix string, n int) store.Key {
	return store.Key{Partition: conversationKey(head).Partition, Sort: fmt.Sprintf("%s%010d", prefix, n)}
}

// numberOf is zero for the conversation's own record.
func numberOf(sort string) int {
	_, digits, _ := strings.Cut(sort, "#")
	n, _ := strconv.Atoi(digits)
	return n
}

func (j *Journal) joinConversation(ctx context.Context, tx *transaction, head *Head, body run.Body) error {
	if head.ConversationID == "" {
		return nil
	}
	c, rev, err := record.Get[conversation](ctx, j.table, conversationKey(*head))
	if err != nil {
		return err
	}
	if len(c.Line) >= maxLine {
		return fault.New(fault.Conflict, "conversation_full", "the conversation already has %d unanswered requests", maxLine)
	}
	c.Line, c.Messages, c.Salt = append(c.Line, head.ID), c.Messages+1, cmp.Or(c.Salt, rand.Text())
	head.Message = c.Messages
	put(ctx, tx, conversationKey(*head), rev, c)
	if rev != store.Absent { // The first is later than none.
		put(ctx, tx, messageKey(*head, head.Message), store.Any, messageOf(*head, body))
	}
	return nil
}

func (j *Journal) leaveConversation(ctx context.Context, tx *transaction, head *Head, turn *Turn) (successor string, err error) {
	if head.ConversationID == "" {
		return "", nil
	}
	c, rev, err := record.Get[conversation](ctx, j.table, conversationKey(*head))
	if record.Damaged(err) {
		return "", nil // The run must still be able to end.
	} else if err != nil {
		return "", err
	}
	if len(c.Line) > 1 && c.Line[0] == head.ID {
		successor = c.Line[1]
	}
	own := func(id string) bool { return id == head.ID }
	c.Line, c.Parked = slices.DeleteFunc(c.Line, own), slices.DeleteFunc(c.Parked, own)
	if head.Result == nil {
		c.Parked = append(c.Parked, head.ID)
	}
	if turn != nil {
		head.FirstTurn = cmp.Or(head.FirstTurn, head.Turn, c.Turns+1)
		if err := j.addTurn(ctx, tx, *head, &c, *turn); err != nil {
			return "", err
		}
		head.Turn = c.Turns
	}
	put(ctx, tx, conversationKey(*head), rev, c)
	return successor, nil
}

func (j *Journal) addTurn(ctx context.Context, tx *transaction, head Head, c *conversation, turn Turn) error {
	memory, err := latest[run.Memory](ctx, j, head, memoryPrefix, c.Turns)
	c.Turns++
	put(ctx, tx, numberedKey(head, turnPrefix, c.Turns), store.Absent, storedTurn{RunID: head.ID, Place: head.FirstTurn, Messages: turn.Messages})
	put(ctx, tx, numberedKey(head, evidencePrefix, c.Turns), store.Absent, turn.Evidence)
	recapped := turn.Recap.Turns > c.Recapped // A run that waited long can bring one that is out of date.
	if recapped {
		c.Recapped = turn.Recap.Turns
		put(ctx, tx, numberedKey(head, recapPrefix, c.Turns), store.Absent, turn.Recap)
	}
	// It is also written with a summary, so that it does not expire before the turns that it stands in for.
	if now := memory.With(turn.Memory); recapped || !reflect.DeepEqual(now, memory) {
		put(ctx, tx, numberedKey(head, memoryPrefix, c.Turns), store.Absent, now)
	}
	return err
}

// Place returns where a run starts from, less what its agent adds. It is nil while an earlier run of its conversation is active.
// parked are the earlier runs that wait for a person.
func (j *Journal) Place(ctx context.Context, head Head) (start *run.Start, parked []string, err error) {
	if head.ConversationID == "" {
		return &run.Start{Salt: rand.Text()}, nil, nil
	}
	c, _, err := record.Get[conversation](ctx, j.table, conversationKey(head))
	if err != nil {
		return nil, nil, err
	}
	for _, id := range c.Line {
		if id == head.ID {
			break
		}
		// A run whose head is damaged never leaves the line, so it is stepped over.
		if _, err := j.Head(ctx, id); !record.Damaged(err) {
			return nil, nil, err
		}
	}
	return &run.Start{Turns: c.Turns, Salt: cmp.Or(c.Salt, rand.Text())}, c.Parked, nil
}

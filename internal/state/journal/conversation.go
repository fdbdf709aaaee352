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

	"interlock/internal/domain/model"
	"interlock/internal/domain/run"
	"interlock/internal/state/record"
	"interlock/internal/state/store"
	"interlock/shared/fault"
)

const (
	maxLine            = 100
	conversationPrefix = "conversation#"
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
	Recapped int `json:"recapped,omitempty"`
	// Removed is how many of its first turns have expired or been erased.
	Removed int    `json:"removed,omitempty"`
	Salt    string `json:"salt,omitempty"`
	// Indexed is set if every request has had a message, from the first. Attached is set once one has come with files.
	Indexed  bool `json:"indexed,omitempty"`
	Attached bool `json:"attached,omitempty"`
	// HandedOff is the ID of the run that passed it to a person, until they hand it back.
	HandedOff string `json:"handed_off,omitempty"`
}

// storedTurn is a run as later runs see it. A run that parked has several, and the last counts.
type storedTurn struct {
	RunID string `json:"run_id"`
	// Place is the number of the run's first turn, which is where it belongs.
	Place    int             `json:"place,omitempty"`
	Messages []model.Message `json:"messages"`
}

func conversationKey(head Head) store.Key {
	return store.Key{Partition: conversationPrefix + head.scoped(head.ConversationID), Sort: "line"}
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

func (j Conversations) join(ctx context.Context, tx *transaction, head *Head, request run.Request) error {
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
	c.Line, c.Salt = append(c.Line, head.ID), cmp.Or(c.Salt, rand.Text())
	c.Indexed, c.Attached = c.Indexed || rev == store.Absent, c.Attached || head.Attached
	if !head.Direct { // A call is no message, or asking after an approval would outdate it.
		c.Messages++
	}
	head.Message = c.Messages
	put(tx, conversationKey(*head), rev, c)
	if !head.Direct {
		put(tx, messageKey(*head, head.Message), store.Any, messageOf(request))
	}
	return nil
}

// converse adds to a commit what it changes in the run's conversation, and returns the run whose turn it then is, if any.
func (j Conversations) converse(ctx context.Context, tx *transaction, head *Head, change Change, leaving bool) (successor string, err error) {
	summaries := summariesIn(change.Events, head.Seq)
	if head.ConversationID == "" || (!leaving && len(summaries) == 0) {
		return "", nil
	}
	c, rev, err := record.Get[conversation](ctx, j.table, conversationKey(*head))
	if record.Damaged(err) {
		return "", nil // The run must still be able to end.
	} else if err != nil {
		return "", err
	}
	// A summary can tell of any turn that was there when its run started.
	current := change.State.Start != nil && change.State.Start.Removed == c.Removed
	if current {
		for seq, text := range summaries {
			put(tx, summaryKey(*head, seq), store.Any, text)
		}
	}
	if leaving {
		successor = c.leave(*head)
	}
	if head.HandsOff() && slices.ContainsFunc(change.Events, func(e run.Event) bool { return e.Finished != nil }) {
		c.HandedOff = head.ID
	}
	if change.Turn != nil {
		turn := *change.Turn
		if !current {
			turn.Recap = run.Recap{}
		}
		if err := j.addTurn(ctx, tx, head, &c, turn); err != nil {
			return "", err
		}
	}
	put(tx, conversationKey(*head), rev, c)
	return successor, nil
}

// leave takes a run that parks or ends out of the line.
func (c *conversation) leave(head Head) (successor string) {
	if len(c.Line) > 1 && c.Line[0] == head.ID {
		successor = c.Line[1]
	}
	own := func(id string) bool { return id == head.ID }
	c.Line, c.Parked = slices.DeleteFunc(c.Line, own), slices.DeleteFunc(c.Parked, own)
	if head.Result == nil {
		c.Parked = append(c.Parked, head.ID)
	}
	return successor
}

func (j Conversations) addTurn(ctx context.Context, tx *transaction, head *Head, c *conversation, turn run.Turn) error {
	memory, err := latest[storedMemory](ctx, j, *head, memoryPrefix, c.Turns)
	c.Turns++
	head.FirstTurn = cmp.Or(head.FirstTurn, head.Turn, c.Turns)
	head.Turn = c.Turns
	put(tx, numberedKey(*head, turnPrefix, c.Turns), store.Absent, storedTurn{RunID: head.ID, Place: head.FirstTurn, Messages: turn.Messages})
	put(tx, numberedKey(*head, evidencePrefix, c.Turns), store.Absent, turn.Evidence)
	recapped := turn.Recap.Turns > c.Recapped // A run that waited long can bring one that is out of date.
	if recapped {
		c.Recapped = turn.Recap.Turns
		put(tx, numberedKey(*head, recapPrefix, c.Turns), store.Absent, storedRecap{turn.Recap, turn.Placeholders.MentionedIn(turn.Recap.Text)})
	}
	if c.Removed > 0 {
		turn.Memory.FirstRequest = "" // The first is gone, and no other takes its place.
	}
	if now := memory.with(turn, c.Turns); recapped || !reflect.DeepEqual(now.Memory, memory.Memory) {
		put(tx, numberedKey(*head, memoryPrefix, c.Turns), store.Absent, now)
	}
	return err
}

// Place returns where a run starts from, less what its agent adds. It is nil while an earlier run of its conversation is active.
// parked are the earlier runs that wait for a person.
func (j Conversations) Place(ctx context.Context, head Head) (start *run.Start, parked []string, err error) {
	switch {
	case head.ConversationID == "" && head.Direct:
		salt, err := Direct(j).salt(ctx, head.Caller)
		return &run.Start{Salt: salt}, nil, err
	case head.ConversationID == "":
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
		if _, err := Runs(j).Head(ctx, id); !record.Damaged(err) {
			return nil, nil, err
		}
	}
	return &run.Start{Turns: c.Turns, Removed: c.Removed, Salt: c.Salt}, c.Parked, nil
}

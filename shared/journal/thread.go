package journal

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"interlock/shared/digest"
	"interlock/shared/fault"
	"interlock/shared/record"
	"interlock/shared/redact"
	"interlock/shared/run"
	"interlock/shared/store"
)

// These bound what an approver is shown of a conversation. What they leave out is marked.
const (
	maxWordsBytes    = 8000
	maxLaterMessages = 200
)

func messageKey(head Head, number int) store.Key {
	return store.Key{Partition: "messages#" + digest.Of(conversationKey(head).Partition), Sort: fmt.Sprintf("%010d", number)}
}

// wordsOf is a request as an approver reads it.
func wordsOf(body run.Body) string {
	if body.UntrustedInput == "" {
		return abridge(body.Input, maxWordsBytes)
	}
	own := abridge(body.Input, max(maxWordsBytes/2, maxWordsBytes-len(body.UntrustedInput)))
	return own + "\n\n[Passed along from a third party]\n" + abridge(body.UntrustedInput, max(maxWordsBytes/4, maxWordsBytes-len(own)))
}

// abridge keeps both ends of a text, since a change of mind tends to come last. No cut goes through a secret, whose halves would not be known for one.
func abridge(text string, maxBytes int) string {
	if len(text) > maxBytes {
		text = redact.Secrets{}.Text(text)
	}
	if len(text) <= maxBytes {
		return text
	}
	inWord := func(r rune) bool { return r > ' ' && r < utf8.RuneSelf }
	start := strings.TrimRightFunc(strings.ToValidUTF8(text[:maxBytes/2], ""), inWord)
	end := strings.TrimLeftFunc(strings.ToValidUTF8(text[len(text)-maxBytes/2:], ""), inWord)
	return fmt.Sprintf("%s\n[%d bytes are left out here]\n%s", start, len(text)-len(start)-len(end), end)
}

// origin returns the run that a user asked for: this one, or the one that it works for.
func (j *Journal) origin(ctx context.Context, head Head) (_ Head, err error) {
	for head.ParentID != "" && err == nil {
		head, err = j.Head(ctx, head.ParentID)
	}
	return head, err
}

// Later counts the messages that have followed a run's request in its conversation.
func (j *Journal) Later(ctx context.Context, head Head) (int, error) {
	head, err := j.origin(ctx, head)
	if err != nil {
		return 0, err
	}
	unnumbered, numbered, err := j.later(ctx, head)
	return len(unnumbered) + numbered, err
}

// later returns the later runs that format 1 stored, which did not number its messages, and how many have come since.
func (j *Journal) later(ctx context.Context, head Head) (unnumbered []Head, numbered int, err error) {
	if head.ConversationID == "" {
		return nil, 0, nil
	}
	if head.Message == 0 {
		query, page := store.Query{Partition: callerPartition(head.Caller)}, Page{Cursor: callerKey(head).Sort, Limit: maxLaterMessages}
		unnumbered, _, err = list(ctx, j.table, query, page, j.Head)
		if err != nil && !record.Damaged(err) {
			return nil, 0, err
		}
		unnumbered = slices.DeleteFunc(unnumbered, func(h Head) bool { return h.ConversationID != head.ConversationID || h.Message > 0 })
	}
	c, _, err := record.Get[conversation](ctx, j.table, conversationKey(head))
	return unnumbered, max(0, c.Messages-head.Message), err
}

// Thread returns what the requester of a run has said. What is damaged is left out, so that a person can still be asked.
func (v Viewer) Thread(ctx context.Context, head Head) (run.Thread, error) {
	thread := run.Thread{LaterMessages: []string{}}
	head, err := v.origin(ctx, head)
	if err == nil && head.Removed == "" {
		var requestErr error
		thread.Request, requestErr = v.request(ctx, head)
		if fault.Transient(requestErr) {
			return thread, requestErr
		}
		err = v.addLater(ctx, head, &thread)
	}
	if record.Damaged(err) {
		return thread, nil
	}
	return thread, err
}

func (v Viewer) request(ctx context.Context, head Head) (string, error) {
	first, _, err := record.Get[batch](ctx, v.table, batchKey(head.ID, 1))
	if len(first) == 0 || first[0].Accepted == nil {
		return "", err
	}
	return v.Secrets.Text(wordsOf(first[0].Accepted.Body)), err
}

func (v Viewer) addLater(ctx context.Context, head Head, thread *run.Thread) error {
	unnumbered, numbered, err := v.later(ctx, head)
	thread.Later = len(unnumbered) + numbered
	for i := 0; i < len(unnumbered) && err == nil; i++ {
		var words string
		words, err = v.request(ctx, unnumbered[i])
		thread.LaterMessages = append(thread.LaterMessages, words)
	}
	if err != nil || numbered == 0 {
		return err
	}
	skipped := max(0, numbered-maxLaterMessages)
	if skipped > 0 {
		thread.LaterMessages = append(thread.LaterMessages, fmt.Sprintf("[%d earlier messages are left out here]", skipped))
	}
	from := messageKey(head, head.Message+skipped)
	items, err := v.table.Range(ctx, store.Query{Partition: from.Partition, After: from.Sort, Limit: numbered - skipped})
	for _, item := range items {
		words, err := record.Decode[string](ctx, v.table, item)
		if record.Damaged(err) {
			words = "[This message is damaged]"
		} else if err != nil {
			return err
		}
		thread.LaterMessages = append(thread.LaterMessages, v.Secrets.Text(words))
	}
	return err
}

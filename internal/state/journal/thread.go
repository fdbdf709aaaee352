package journal

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"interlock/internal/base/digest"
	"interlock/internal/base/redact"
	"interlock/internal/domain/attachment"
	"interlock/internal/domain/run"
	"interlock/internal/state/record"
	"interlock/internal/state/store"
	"interlock/shared/fault"
)

// These bound what one response shows of a conversation, to keep it inside Lambda's limit.
const (
	maxThreadBytes   = 2 << 20
	maxLaterMessages = 500
	maxThreadFiles   = 50
)

// message is a conversation's note of a request. It copies short words, so that one query reads a whole thread.
type message struct {
	RunID string            `json:"run_id"`
	Words string            `json:"words,omitempty"`
	Files []attachment.File `json:"files,omitempty"`
}

func messageOf(request run.Request) message {
	m := message{RunID: request.RunID(), Words: wordsOf(request), Files: request.Files}
	if len(m.Words) > shortBytes {
		m.Words = ""
	}
	return m
}

func messageKey(head Head, number int) store.Key {
	return store.Key{Partition: "messages#" + digest.Of(conversationKey(head).Partition), Sort: fmt.Sprintf("%010d", number)}
}

// origin returns the run that a user asked for: this one, or the one that it works for.
func (j Conversations) origin(ctx context.Context, head Head) (_ Head, err error) {
	for head.ParentID != "" && err == nil {
		head, err = Runs(j).Head(ctx, head.ParentID)
	}
	return head, err
}

// Later counts the messages that have followed a run's request in its conversation.
func (j Conversations) Later(ctx context.Context, head Head) (int, error) {
	head, err := j.origin(ctx, head)
	if err != nil {
		return 0, err
	}
	unnumbered, numbered, err := j.later(ctx, head)
	return len(unnumbered) + numbered, err
}

// later returns the later runs that format 1 stored, which did not number its messages, and how many have come since.
func (j Conversations) later(ctx context.Context, head Head) (unnumbered []Head, numbered int, err error) {
	if head.ConversationID == "" {
		return nil, 0, nil
	}
	if head.Message == 0 && !head.Direct {
		query, page := store.Query{Partition: callerPartition(head.Caller)}, Page{Cursor: callerKey(head).Sort, Limit: maxLaterMessages}
		unnumbered, _, err = list(ctx, j.table, query, page, Runs(j).Head)
		if err != nil && !record.Damaged(err) {
			return nil, 0, err
		}
		unnumbered = slices.DeleteFunc(unnumbered, func(h Head) bool { return h.ConversationID != head.ConversationID || h.Message > 0 || h.Direct })
	}
	c, _, err := record.Get[conversation](ctx, j.table, conversationKey(head))
	return unnumbered, max(0, c.Messages-head.Message), err
}

// Thread returns what the requester of a run has said. What is damaged is left out, so that a person can still be asked.
func (v Viewer) Thread(ctx context.Context, head Head) (run.Thread, error) {
	return v.thread(ctx, head, maxThreadBytes)
}

// thread is Thread within so many bytes of JSON.
func (v Viewer) thread(ctx context.Context, head Head, room int) (run.Thread, error) {
	thread := run.Thread{LaterMessages: []string{}}
	head, err := v.Conversations.origin(ctx, head)
	if err == nil && head.Removed == "" {
		request, requestErr := v.Request(ctx, head)
		files, filesErr := v.Conversations.files(ctx, head, request)
		if err := cmp.Or(requestErr, filesErr); fault.Transient(err) {
			return thread, err
		}
		thread.Request, thread.Attachments = v.Secrets.Text(requestOf(request)), files
		if encodedSize(thread.Request) > room {
			thread.Request = abridge(thread.Request, shortBytes)
		}
		err = v.addLater(ctx, head, &thread, room-encodedSize(thread.Request))
	}
	if record.Damaged(err) {
		return thread, nil
	}
	return thread, err
}

// files lists those of a run's request, and the latest others of its conversation, oldest first.
func (j Conversations) files(ctx context.Context, head Head, request run.Request) ([]attachment.File, error) {
	if head.ConversationID == "" {
		return request.Files, nil
	}
	c, _, err := record.Get[conversation](ctx, j.table, conversationKey(head))
	if err != nil || !c.Attached {
		return request.Files, err
	}
	latest, _, err := j.requests(ctx, head, conversation{Indexed: true}, Page{Limit: maxLaterMessages})
	var files []attachment.File
	for _, m := range latest {
		if len(files) < maxThreadFiles || m.RunID == head.ID {
			files = slices.Concat(m.Files, files)
		}
	}
	return files, err
}

// addLater shows each message whole or not at all, since a change of mind can be anywhere in it.
func (v Viewer) addLater(ctx context.Context, head Head, thread *run.Thread, room int) error {
	messages, count, err := v.Conversations.laterMessages(ctx, head)
	thread.Later = count
	if err != nil {
		return err
	}
	for _, m := range messages {
		words, removed, err := v.words(ctx, m)
		if err != nil {
			return err
		}
		room -= encodedSize(words)
		if room < 0 || removed || len(thread.LaterMessages) == maxLaterMessages {
			break
		}
		thread.LaterMessages = append(thread.LaterMessages, words)
	}
	thread.Unshown = count - len(thread.LaterMessages)
	if thread.Unshown > 0 {
		thread.LaterMessages = append(thread.LaterMessages, fmt.Sprintf("[Further messages that cannot be shown: %d]", thread.Unshown))
	}
	return nil
}

// laterMessages returns them oldest first, up to one that has been removed, and how many there have been. A damaged one is zero.
func (j Conversations) laterMessages(ctx context.Context, head Head) (messages []message, count int, err error) {
	unnumbered, numbered, err := j.later(ctx, head)
	count = len(unnumbered) + numbered
	for _, other := range unnumbered {
		messages = append(messages, message{RunID: other.ID})
	}
	if err != nil || numbered == 0 {
		return messages, count, err
	}
	from := messageKey(head, head.Message)
	items, err := j.table.Range(ctx, store.Query{Partition: from.Partition, After: from.Sort, Limit: min(numbered, maxLaterMessages)})
	for i, item := range items {
		if item.Key != messageKey(head, head.Message+1+i) {
			break
		}
		m, err := record.Decode[message](ctx, j.table, item)
		if err != nil && !record.Damaged(err) {
			return nil, count, err
		}
		messages = append(messages, m)
	}
	return messages, count, err
}

func (v Viewer) words(ctx context.Context, m message) (words string, removed bool, err error) {
	const damaged = "[This message is damaged]"
	switch {
	case m.Words != "":
		return v.Secrets.Text(m.Words), false, nil
	case m.RunID == "":
		return damaged, false, nil
	}
	var request run.Request
	head, err := v.Head(ctx, m.RunID)
	if err == nil {
		request, err = v.Request(ctx, head)
	}
	if record.Damaged(err) {
		return damaged, false, nil
	}
	return v.Secrets.Text(wordsOf(request)), head.Removed != "", err
}

func encodedSize(text string) int {
	encoded, _ := json.Marshal(text) // Strings always encode.
	return len(encoded)
}

// shortBytes is the length of a message that fits on a card, and in one record however it is escaped.
const shortBytes = 8000

// wordsOf is a message as an approver reads it.
func wordsOf(request run.Request) string {
	words := request.Input
	if n := len(request.Files); n > 0 {
		words = strings.TrimSpace(fmt.Sprintf("%s\n\n[Files attached: %d]", words, n))
	}
	if request.UntrustedInput == "" {
		return words
	}
	return words + "\n\n[Passed along from a third party]\n" + request.UntrustedInput
}

// requestOf keeps a requester's own words whole, and shortens a document that they passed along.
func requestOf(request run.Request) string {
	request.UntrustedInput = abridge(request.UntrustedInput, max(shortBytes/4, shortBytes-len(request.Input)))
	return wordsOf(request)
}

// abridge keeps both ends of a text. No cut goes through a secret, whose halves would not be known for one.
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

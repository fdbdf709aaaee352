// Package agui is a conversation in the words of the AG-UI protocol.
package agui

import (
	"cmp"
	"encoding/json"
	"strings"

	"interlock/internal/base/digest"
	"interlock/internal/domain/attachment"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/shared/actor"
	"interlock/shared/fault"
)

const (
	keyPrefix = "agui:"
	// maxMessageID leaves room in an idempotency key.
	maxMessageID = 200
)

// Input is the part of a RunAgentInput that is read. The client's history, state, context and tools are not trusted, and so are not.
type Input struct {
	ThreadID string   `json:"threadId"`
	RunID    string   `json:"runId"`
	Resume   []Answer `json:"resume"`
	Messages []struct {
		ID      string          `json:"id"`
		Role    string          `json:"role"`
		Content json.RawMessage `json:"content"`
	} `json:"messages"`
}

// Answer is the user's to one interrupt.
type Answer struct {
	InterruptID string          `json:"interruptId"`
	Status      string          `json:"status"`
	Payload     json.RawMessage `json:"payload"`
}

// Parse takes fields that it does not know, since the protocol grows.
func Parse(body []byte) (in Input, err error) {
	if err := json.Unmarshal(body, &in); err != nil {
		return in, fault.New(fault.Validation, fault.CodeMalformedJSON, "the body is not a RunAgentInput: %.200s", err)
	}
	if in.ThreadID == "" || in.RunID == "" {
		return in, fault.New(fault.Validation, fault.CodeMissingField, `"threadId" and "runId" are required`)
	}
	for _, answer := range in.Resume {
		if answer.Choice() == "" {
			return in, fault.New(fault.Validation, fault.CodeInvalidField, `answer the interrupt %.80q as "cancelled", or as "resolved" with {"approved": true} or false`, answer.InterruptID)
		}
	}
	return in, nil
}

// Choice is empty unless the answer is a plain yes or no.
func (a Answer) Choice() run.Choice {
	var payload struct {
		Approved *bool `json:"approved"`
	}
	switch {
	case a.Status == "cancelled":
		return run.Reject
	case a.Status != "resolved" || json.Unmarshal(a.Payload, &payload) != nil || payload.Approved == nil:
		return ""
	case *payload.Approved:
		return run.Approve
	default:
		return run.Reject
	}
}

// Request returns the request in the last message, or nil if that is not the user's, or is one that a snapshot gave them.
// Its key comes from the message and not from the runId, so that a client which tries again finds the same run.
func (in Input) Request(agent string, caller actor.Actor) (*run.Request, error) {
	if len(in.Messages) == 0 {
		return nil, nil
	}
	last := in.Messages[len(in.Messages)-1]
	if last.Role != string(views.User) || run.IsID(last.ID) {
		return nil, nil
	}
	body, err := bodyOf(last.Content)
	body.Agent, body.ConversationID = agent, in.ThreadID
	id := cmp.Or(last.ID, in.RunID)
	key := keyPrefix + digest.Of(agent, in.ThreadID, id, body.Input)
	if len(id) <= maxMessageID {
		key += ":" + id
	}
	return &run.Request{Body: body, RequestID: key, Actor: caller}, err
}

type part struct {
	Type   string `json:"type"`
	Text   string `json:"text"`
	Source struct {
		Type     string          `json:"type"`
		Value    json.RawMessage `json:"value"`
		MimeType string          `json:"mimeType"`
	} `json:"source"`
	Metadata struct {
		Filename string `json:"filename"`
	} `json:"metadata"`
}

// bodyOf reads a message's content. It fetches no URL.
func bodyOf(content json.RawMessage) (body run.Body, err error) {
	if json.Unmarshal(content, &body.Input) == nil {
		return body, nil
	}
	var parts []part
	if json.Unmarshal(content, &parts) != nil {
		return body, fault.New(fault.Validation, fault.CodeInvalidField, `the last message's "content" must be text, or a list of parts`)
	}
	var texts []string
	for i, p := range parts {
		if p.Type == "text" {
			texts = append(texts, p.Text)
			continue
		}
		upload := attachment.Upload{Name: cmp.Or(p.Metadata.Filename, p.Type), MediaType: p.Source.MimeType}
		if p.Source.Type != "data" || json.Unmarshal(p.Source.Value, &upload.Data) != nil {
			return body, fault.New(fault.Validation, fault.CodeInvalidField, `part %d of the last message must be text, or have a "source" of the type "data", in base64`, i+1)
		}
		body.Attachments = append(body.Attachments, upload)
	}
	body.Input = strings.Join(texts, "\n\n")
	return body, nil
}

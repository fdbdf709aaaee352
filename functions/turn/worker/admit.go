package worker

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strconv"
	"time"

	"github.com/aws/aws-lambda-go/events"

	"interlock/internal/domain/agent"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/state/journal"
	"interlock/internal/state/queue"
	"interlock/internal/state/record"
	"interlock/shared/actor"
	"interlock/shared/fault"
)

// Senders says whom the sender of a request may name as its caller.
type Senders interface {
	MayName(sender string, caller actor.Actor) error
}

// admit returns the head of the run that a message is about, creating the run if need be.
// A wake-up is taken from any sender: it names no caller, and starts nothing that was not already admitted.
func (w *Worker) admit(ctx context.Context, message queue.Message, delivery events.SQSMessage) (journal.Head, error) {
	if message.Wake == "" {
		return w.accept(ctx, message.Request, delivery)
	}
	head, err := w.Journal.Head(ctx, message.Wake)
	if record.Damaged(err) {
		err = errors.Join(err, w.Journal.Shelve(ctx, message.Wake))
	}
	return head, err
}

// accept applies no quota: a producer cannot be told to come back later, so a run that is over one waits.
func (w *Worker) accept(ctx context.Context, request run.Request, delivery events.SQSMessage) (journal.Head, error) {
	if err := cmp.Or(request.Validate(), w.checkSenders(delivery, request.Actor)); err != nil {
		return journal.Head{}, err
	}
	admission := journal.Admission{Check: agent.Known(w.Agents), Arrival: run.Arrival{At: sentAt(delivery)}}
	head, _, err := w.Accept(ctx, agent.Admit(w.Agents, request), admission)
	return head, err
}

// sentAt is zero if the queue does not say.
func sentAt(delivery events.SQSMessage) time.Time {
	sent, err := strconv.ParseInt(delivery.Attributes["SentTimestamp"], 10, 64)
	if err != nil {
		return time.Time{}
	}
	return time.UnixMilli(sent).UTC()
}

// checkSenders holds a redriven request to its first sender too, who may never have been checked.
// Anyone can set that attribute, and it can only add a refusal.
func (w *Worker) checkSenders(delivery events.SQSMessage, caller actor.Actor) error {
	if first := delivery.MessageAttributes[queue.FirstSender].StringValue; first != nil {
		if err := w.Principals.MayName(*first, caller); err != nil {
			return err
		}
	}
	return w.Principals.MayName(delivery.Attributes["SenderId"], caller)
}

// refuse sets aside a message that no redelivery would help, and that would meanwhile block its group.
// The dead letter is the record; its announcement is tried once.
func (w *Worker) refuse(ctx context.Context, message events.SQSMessage, cause *fault.Error) error {
	w.Log.Error("message refused", "message_id", message.MessageId, "category", cause.Category, "code", cause.Code)
	if err := w.Queue.DeadLetter(ctx, w.withoutSecrets(message.Body), cause); err != nil {
		return err
	}
	if refusal, named := views.AnnounceRefusal(message.Body, cause); named && w.Publish != nil {
		if err := w.Publish(ctx, refusal); err != nil {
			w.Log.Error("refusal not announced", "message_id", message.MessageId, "error", err)
		}
	}
	return nil
}

// withoutSecrets keeps a message that is JSON fit to be redriven.
func (w *Worker) withoutSecrets(body string) string {
	if json.Valid([]byte(body)) {
		return string(w.Secrets.JSON([]byte(body)))
	}
	return w.Secrets.Text(body)
}

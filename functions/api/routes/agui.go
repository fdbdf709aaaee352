package routes

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"interlock/internal/base/route"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/domain/views/agui"
	"interlock/internal/state/journal"
	"interlock/shared/client/api"
	"interlock/shared/fault"
)

// maxAGUIBytes is that of any other request with attachments.
const maxAGUIBytes = 32 << 20

// thread serves one AG-UI run. That can answer confirmations and make a request, and so can span several of ours.
type thread struct {
	*handler
	in     agui.Input
	events eventWriter
}

func (cfg Config) serveAGUI(w http.ResponseWriter, r *http.Request) error {
	h, err := cfg.handlerFor(r)
	if err != nil {
		return err
	}
	if _, err := cfg.agentIn(r); err != nil {
		return err
	}
	body, err := route.ReadBody(r, maxAGUIBytes)
	if err != nil {
		return err
	}
	t := thread{handler: h}
	t.in, err = agui.Parse(body)
	if err != nil {
		return err
	}
	ids, err := t.begin(r.Context(), r.PathValue("agent"))
	if err != nil {
		return err
	}
	t.events = newEventWriter(w)
	if err := t.relayAll(r.Context(), ids); err != nil {
		cfg.report(r, err)
		_ = t.send(agui.Failed(fault.From(err))) // The client may have gone.
	}
	return nil
}

// begin does what the input asks, and returns the runs that are then at work.
func (t thread) begin(ctx context.Context, agent string) (ids []string, err error) {
	request, requestErr := t.in.Request(agent, t.caller)
	before, err := t.transcript(ctx)
	if err := errors.Join(requestErr, err); err != nil {
		return nil, err
	}
	answered := func(a run.Approval) bool {
		return slices.ContainsFunc(t.in.Resume, func(answer agui.Answer) bool { return answer.InterruptID == a.ID })
	}
	for _, m := range before.Messages {
		if m.Status == run.Queued || m.Status == run.Running || slices.ContainsFunc(m.WaitingFor, answered) {
			ids = append(ids, m.RunID)
		}
	}
	if request != nil { // First, so that a yes covers a message that came with it.
		head, _, err := t.accept(ctx, t.Quotas, *request)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(ids, head.ID) {
			ids = append(ids, head.ID)
		}
	}
	for _, answer := range t.in.Resume {
		if err := t.answer(ctx, answer); err != nil {
			return nil, err
		}
	}
	return ids, nil
}

// answer takes a confirmation that has closed for no error. A resume must be safe to repeat, and the snapshot says what came of it.
func (t thread) answer(ctx context.Context, answer agui.Answer) error {
	c, err := t.getApproval(ctx, api.ByID{ID: answer.InterruptID})
	if err != nil {
		return err
	}
	if !c.IsConfirmation() {
		return fault.New(fault.Validation, fault.CodeInvalidField, "%s is an approval, and not an interrupt", c.ID)
	}
	_, err = t.approvals.Decide(ctx, t.caller, c.ID, views.Ballot{Choice: answer.Choice(), Digest: c.Digest})
	if err != nil && fault.From(err).Category != fault.Conflict {
		return err
	}
	return nil
}

// relayAll ends the stream, unless it returns an error.
func (t thread) relayAll(ctx context.Context, ids []string) (err error) {
	var last run.View
	err = t.send(t.in.Started())
	for i := 0; i < len(ids) && err == nil; i++ {
		last, err = t.relay(ctx, ids[i])
	}
	if err != nil {
		return err
	}
	after, err := t.transcript(ctx)
	if err != nil {
		return err
	}
	end := t.in.Finished(after)
	if last.Error != nil {
		end = agui.Failed(last.Error)
	} else if last.Status == run.Queued || last.Status == run.Running {
		end = agui.Failed(fault.New(fault.Infrastructure, "still_running", "the answer is not ready yet; send the same request again"))
	}
	return t.send(append(agui.Snapshots(after), end)...)
}

// relay sends a run's reply as it is written or, if it has none, the harness's words for it.
func (t thread) relay(ctx context.Context, id string) (view run.View, err error) {
	head, err := t.Journal.Head(ctx, id)
	if err != nil {
		return view, err
	}
	reply := agui.TextOf(views.Message{Role: views.Assistant, RunID: id})
	for event, err := range t.follow(ctx, head, views.Cursor{}) {
		if err == nil {
			err = t.relayEvent(ctx, id, reply, event)
		}
		if err != nil {
			return view, err
		}
	}
	view, err = t.getRun(ctx, api.RunQuery{ID: id})
	events := reply.End()
	if view.Notice != "" {
		notice := agui.TextOf(views.Message{Role: views.Harness, RunID: id, Text: view.Notice})
		events = slices.Concat(events, notice.Add(view.Notice), notice.End())
	}
	return view, errors.Join(err, t.send(events...))
}

func (t thread) relayEvent(ctx context.Context, id string, reply *agui.Text, event views.StreamEvent) error {
	switch event.Type {
	case views.StreamText:
		return t.send(reply.Add(event.Delta)...)
	case views.StreamDiscard:
		stored, err := t.transcript(ctx)
		if err != nil {
			return err
		}
		// The run may have ended meanwhile, and its answer is yet to be relayed.
		stored.Messages = slices.DeleteFunc(stored.Messages, func(m views.Message) bool { return m.RunID == id && m.Role != views.User })
		return t.send(append(reply.End(), agui.Snapshots(stored)...)...)
	case "":
		return t.events.keepAlive()
	default:
		return nil
	}
}

// transcript is empty for a thread that has no message yet.
func (t thread) transcript(ctx context.Context) (views.Transcript, error) {
	found, _, err := t.Viewer().Transcript(ctx, t.caller, t.in.ThreadID, journal.Page{Limit: defaultLimit})
	if fault.Is(err, fault.CodeConversationNotFound) {
		return found, nil
	}
	return found, err
}

func (t thread) send(events ...agui.Event) (err error) {
	for i := 0; i < len(events) && err == nil; i++ {
		err = t.events.send("", "", events[i])
	}
	return err
}

package contract

import (
	"encoding/json"
	"errors"
	"time"

	"interlock/internal/base/redact"
)

// MaxPinnedBytes keeps a ticket small, since the journal and the ledger both hold it.
const MaxPinnedBytes = 16 << 10

// maxRetryAfter keeps a downstream from putting a run off for as long as it likes.
const maxRetryAfter = time.Hour

// ReadResponse decodes a tool's answer to a request, and holds it to the contract.
// Tools are not all built with the kit.
func (c Contract) ReadResponse(request Request, payload []byte) (response Response, err error) {
	err = json.Unmarshal(payload, &response)
	if err == nil && response.Version > c.Version {
		c.dropAdditions(&response)
	}
	if err != nil || !c.sound(request, response) {
		return response, errors.New("the response breaks the wire format")
	}
	response.ApprovalID = ""
	if request.Op == Execute || request.Op == Reconcile {
		response.Outcome = c.CheckOutput(response.Outcome)
	}
	return response, nil
}

// dropAdditions is for the time in a deploy when a tool is newer than its caller.
func (c Contract) dropAdditions(response *Response) {
	response.Output = c.Output.prune(response.Output)
	if p := response.Prepared; p != nil {
		if p.Predetermined != nil && p.Predetermined.Status == AlreadyApplied {
			p.Predetermined.Output = c.Output.prune(p.Predetermined.Output)
		}
		p.Facts = c.Facts.prune(p.Facts)
	}
}

func (c Contract) sound(request Request, response Response) bool {
	if request.Op == Verify || request.Op == List {
		return soundComparison(request, response)
	}
	switch response.Status {
	case Rejected:
		return response.Error != nil
	case Uncertain:
		return response.Error != nil && request.Ticket != nil
	case AlreadyApplied:
		return request.Ticket != nil
	case Succeeded:
		return request.Op != Prepare || c.soundEvidence(response.Prepared)
	default:
		return false
	}
}

// soundComparison refuses a cursor that does not move, which would be followed without end.
func soundComparison(request Request, response Response) bool {
	c := response.Comparison
	if c == nil {
		return response.Status == Rejected && response.Error != nil
	}
	stuck := request.Period != nil && c.Next != "" && c.Next == request.Period.Cursor
	return response.Status == Succeeded && len(c.Differences) <= MaxListed && !stuck
}

// soundEvidence also makes the arguments canonical, since a digest is of their bytes, however the tool spaced or ordered them.
func (c Contract) soundEvidence(prepared *Prepared) bool {
	if prepared == nil || prepared.Blocker != nil {
		return prepared != nil
	}
	var rejection *Outcome
	prepared.Arguments, rejection = c.CheckInput(prepared.Arguments)
	if rejection != nil || !c.Declares(prepared.Facts) || c.Writes() != (prepared.Ticket != nil) {
		return false
	}
	if c.Writes() && len(prepared.Ticket.Pinned) > MaxPinnedBytes {
		return false
	}
	dryRun := c.IsDryRun(prepared.Arguments)
	if f := prepared.Predetermined; f != nil {
		return f.Status == AlreadyApplied || (f.Status == Rejected && f.Error != nil) || (f.Status == Previewed && dryRun)
	}
	return !dryRun
}

// IsDryRun reports whether a call only asks what a bulk tool would do.
func (c Contract) IsDryRun(arguments json.RawMessage) bool {
	return c.Effect != nil && c.Effect.Bulk && Argument(arguments, PreviewField) == ""
}

// RetryAfter is how long the downstream asked to be left alone.
func (o Outcome) RetryAfter() time.Duration {
	if o.Error == nil {
		return 0
	}
	return time.Duration(min(max(0, o.Error.RetryAfterMS), maxRetryAfter.Milliseconds())) * time.Millisecond
}

// Without returns a response with secrets, and whatever is shaped like one, removed from all that is passed on.
func (r Response) Without(secrets redact.Secrets) Response {
	scrub := redact.Redactor{Secrets: secrets}
	r.Outcome = r.Redacted(scrub, redact.Fields{}, nil)
	if r.Comparison != nil {
		r.Comparison = new(r.Comparison.without(secrets))
	}
	if r.Prepared == nil {
		return r
	}
	r.Prepared = new(*r.Prepared)
	r.Prepared.Preview = secrets.Text(r.Prepared.Preview)
	if r.Prepared.Predetermined != nil {
		r.Prepared.Predetermined = new(r.Prepared.Predetermined.Redacted(scrub, redact.Fields{}, nil))
	}
	return r
}

// Redacted returns an outcome as a model may see it, and adds its placeholders to used.
func (o Outcome) Redacted(r redact.Redactor, fields redact.Fields, used redact.Table) Outcome {
	o.Output = r.JSON(o.Output, fields, used)
	if o.Error != nil {
		o.Error = new(*o.Error)
		o.Error.SafeMessage, o.Error.Hint = r.Text(o.Error.SafeMessage, used), r.Text(o.Error.Hint, used)
	}
	return o
}

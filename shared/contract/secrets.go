package contract

import "interlock/internal/base/redact"

// Without returns a response with secrets, and whatever is shaped like one, removed from all that is passed on.
func (r Response) Without(secrets redact.Secrets) Response {
	scrub := redact.Redactor{Secrets: secrets}
	r.Outcome = r.Redacted(scrub, redact.Fields{}, nil)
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

// Package workflow is the port to what keeps people told about an approval, and
// wakes its run. It decides nothing: it only reads what has been recorded.
package workflow

import "context"

// Ref names an approval. It is all that a workflow is given.
type Ref struct {
	Tenant     string `json:"tenant"`
	RunID      string `json:"run_id"`
	ApprovalID string `json:"approval_id"`
}

// Workflow follows approvals. Both calls are safe to repeat.
type Workflow interface {
	Start(ctx context.Context, ref Ref) error
	// Nudge says that an approval has changed. That change must be stored first.
	Nudge(ctx context.Context, ref Ref) error
}

// Progress is what a workflow learns each time that it shows an approval.
type Progress struct {
	// Done means that it is closed, and shown as closed.
	Done bool `json:"done"`
	// Seconds is how long to wait for a nudge before showing it again.
	Seconds int `json:"seconds"`
	// Seen changes whenever the approval does.
	Seen string `json:"seen"`
}

package gate_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"interlock/internal/domain/gate"
	"interlock/shared/contract"
)

// summary is all of a decision that gives or withholds authority. A row states the whole of it, so a stray ticket or charge fails the row.
type summary struct {
	Verdict gate.Verdict
	Rule    string
	// Status and Code are the outcome's, and WaitsOn is the approval that it names.
	Status        contract.Status
	Code, WaitsOn string

	Ticket, Approved, Barred bool
	Charged                  int64
	// Approvers, Changes and Untrusted are the new approval's.
	Approvers          int
	Changes, Untrusted []string
}

func summarize(d gate.Decision) summary {
	s := summary{
		Verdict: d.Verdict, Status: d.Outcome.Status, WaitsOn: d.Outcome.ApprovalID,
		Ticket: d.Ruling.Ticket != nil, Approved: d.Ruling.ApprovedBy != "", Barred: d.Ruling.Barred,
	}
	for _, rule := range d.Ruling.Rules {
		s.Rule += rule
	}
	if d.Outcome.Error != nil {
		s.Code = d.Outcome.Error.Code
	}
	for _, charge := range d.Ruling.Charges {
		s.Charged += charge.Amount
	}
	if approval := d.Ruling.Approval; approval != nil {
		s.Approvers, s.Untrusted = approval.Approvers, approval.Untrusted
		for _, change := range approval.Changes {
			s.Changes = append(s.Changes, change.Name)
		}
	}
	return s
}

type row struct {
	name  string
	given func(*scene)
	want  summary
}

func decideEach(t *testing.T, rows []row) {
	for _, r := range rows {
		t.Run(r.name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t)
			r.given(s)
			if diff := cmp.Diff(r.want, summarize(s.decide())); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

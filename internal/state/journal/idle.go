package journal

import "slices"

// maxSkipped keeps the head small. Only an outage that keeps changing its nature has more stretches.
const maxSkipped = 50

// Idle is the tries of a long outage that left the run as it was. They stay in the journal,
// but a worker need not read them, so a try costs no more on the third day than on the first.
type Idle struct {
	Skipped []Gap `json:"skipped,omitempty"`
	// Latest is still read, since it says when to try again.
	Latest Gap `json:"latest,omitzero"`
}

// with adds a try, which takes the place of the one just before it.
func (i Idle) with(try Gap) Idle {
	next := Idle{Skipped: slices.Clone(i.Skipped), Latest: try}
	switch n := len(i.Skipped); {
	case i.Latest.Last != try.After:
	case n > 0 && i.Skipped[n-1].Last == i.Latest.After:
		next.Skipped[n-1].Last = i.Latest.Last
	case n < maxSkipped:
		next.Skipped = append(next.Skipped, i.Latest)
	}
	return next
}

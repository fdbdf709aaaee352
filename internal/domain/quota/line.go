package quota

import "time"

// Standing is what a commit does to a run's places.
type Standing int

const (
	// AsItWas leaves them.
	AsItWas Standing = iota
	// Working has a place in both lines.
	Working
	// BehindUser waits to be called from its user's line, and has no place in its tenant's.
	BehindUser
	// BehindTenant waits to be called from its tenant's line.
	BehindTenant
	// Out has no place.
	Out
)

// Places is when a run joined each line. Either is zero if it is not in that one.
type Places struct {
	User   time.Time `json:"user,omitzero"`
	Tenant time.Time `json:"tenant,omitzero"`
	// Waited is set once it has had to wait to be called.
	Waited bool `json:"waited,omitempty"`
}

// Position is how many runs are ahead of one in each line, counted up to a share.
type Position struct{ User, Tenant int }

// Stand decides whether a run may have its worker. A message that waited long in the queue shows that every worker is busy.
// Such a run first goes to the back of the queue, by way of its line, so that what was sent after it is seen before a backlog is worked through.
func Stand(at Position, places Places, share Share, waited time.Duration) Standing {
	late := waited > 2*time.Second && waited < 14*24*time.Hour // A wait that no queue allows says nothing.
	switch {
	case at.User >= share.User:
		return BehindUser
	case at.Tenant >= share.Tenant, late && !places.Waited:
		return BehindTenant
	default:
		return Working
	}
}

// Share is how many workers one user's runs, and one tenant's, may have at once.
type Share struct {
	User int
	// A large tenant's line is several lanes, so that none is long to read or busy to write. Tenant is the share of each.
	Tenant, Lanes int
}

// ShareOf leaves some of so many workers free for others, whatever one user or one tenant sends.
func ShareOf(workers int) Share {
	const longestLane = 250
	tenant := max(1, workers*4/5)
	lanes := (tenant + longestLane - 1) / longestLane
	return Share{User: max(1, workers/4), Tenant: tenant / lanes, Lanes: lanes}
}

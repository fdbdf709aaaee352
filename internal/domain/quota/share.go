package quota

// Share is how many workers one user's runs, and one tenant's, may have at once.
type Share struct{ User, Tenant int }

// ShareOf leaves some of so many workers free for others, whatever one user or one tenant sends.
func ShareOf(workers int) Share {
	return Share{User: max(1, workers/4), Tenant: max(1, workers*4/5)}
}

package journal

import (
	"context"

	"interlock/internal/domain/origin"
	"interlock/internal/domain/run"
)

const (
	evidencePrefix = "evidence#"
	// These bound what one run reads. Anything older is untrusted again.
	minEvidenceTurns = 100
	maxEvidenceBytes = 4 << 20
)

// Evidence returns what the latest of a conversation's first n turns left to trust, newest first.
// It goes back further than the turns that a prompt can hold, and so to the summary before them.
func (j Conversations) Evidence(ctx context.Context, head Head, n int, spec run.Spec) (found []origin.Evidence, err error) {
	size := 0
	err = backwards(ctx, j, head, evidencePrefix, n, max(minEvidenceTurns, maxTurns(spec)), func(_ int, e origin.Evidence) bool {
		found, size = append(found, e), size+e.Size()
		return size <= maxEvidenceBytes
	})
	return found, err
}

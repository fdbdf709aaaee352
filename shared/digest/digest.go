// Package digest names things by their content.
package digest

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
)

// Of hashes parts to 128 bits, in hex. Each part is length-prefixed, so that
// ("ab", "c") and ("a", "bc") differ. Stored keys depend on this never changing.
func Of(parts ...string) string {
	h := sha256.New()
	for _, part := range parts {
		_, _ = fmt.Fprintf(h, "%d:%s", len(part), part) // A hash never fails a write.
	}
	return hex.EncodeToString(h.Sum(nil)[:16])
}

// Package digest names things by their content.
package digest

import (
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"slices"
	"strconv"
)

// Of hashes parts to 128 bits, in hex. Each part is length-prefixed, so that
// ("ab", "c") and ("a", "bc") differ. Stored keys depend on this never changing.
func Of(parts ...string) string { return extend(sha256.New(), parts) }

// Growing is Of for a list that usually starts with the one before, which it does not hash again.
// The zero value is ready.
type Growing struct {
	parts []string
	hash  hash.Hash
}

// Of returns what the function Of would. It keeps parts.
func (g *Growing) Of(parts ...string) string {
	seen := len(g.parts)
	if g.hash == nil || seen > len(parts) || !slices.Equal(g.parts, parts[:seen]) {
		g.hash, seen = sha256.New(), 0
	}
	g.parts = parts
	return extend(g.hash, parts[seen:])
}

func extend(h hash.Hash, parts []string) string {
	framed := make([]byte, 0, 128)
	for _, part := range parts {
		framed = append(append(strconv.AppendInt(framed[:0], int64(len(part)), 10), ':'), part...)
		h.Write(framed)
	}
	return hex.EncodeToString(h.Sum(nil)[:16])
}

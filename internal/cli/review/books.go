package review

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"interlock/internal/base/terminal"
	"interlock/internal/domain/books"
)

// Verification prints each difference, and then what was and was not compared.
func Verification(w io.Writer, v books.Verification, differences []books.Difference) {
	for _, d := range differences {
		facts := slices.Concat(
			noteIf(d.EffectID != "", d.EffectID), noteIf(d.DownstreamID != "", fmt.Sprintf("downstream ID %q", d.DownstreamID)), []string{fmt.Sprintf("key %q", d.Key)},
			noteIf(d.Ours != nil, fmt.Sprint("here ", d.Ours)), noteIf(d.Theirs != nil, fmt.Sprint("there ", d.Theirs)))
		terminal.Printf(w, "%-10s %s  %s: %q", d.Kind, d.Tool, strings.Join(facts, ", "), d.Note)
	}
	for _, tool := range slices.Sorted(maps.Keys(v.Tools)) {
		terminal.Printf(w, "%s: %s", tool, Tally(v.Tools[tool]))
	}
	terminal.Printf(w, "%s", Balance(v))
}

// Tally says in words how far one tool's effects were compared.
func Tally(t books.Tally) string {
	return strings.Join(slices.Concat(
		[]string{fmt.Sprintf("%d of ours looked up downstream", t.Ours)},
		noteIf(t.Listed || t.Theirs > 0, fmt.Sprintf("%d of the downstream's looked up in the ledger", t.Theirs)),
		noteIf(!t.Listed && t.Theirs+t.Failed == 0, "the downstream's were not listed"),
		noteIf(t.Unverifiable > 0, fmt.Sprintf("%d cannot be verified", t.Unverifiable)),
		noteIf(t.Failed > 0, fmt.Sprintf("%d requests failed, the last with %q", t.Failed, cmp.Or(t.Error, "no cause"))),
	), "; ")
}

// Balance is a verification's result in a sentence.
func Balance(v books.Verification) string {
	switch {
	case !v.Ended():
		return fmt.Sprintf("It is under way. Differences so far: %d.", v.Differences)
	case v.Balances():
		return "No difference was found."
	case v.Failed() > 0:
		return fmt.Sprintf("The books could not all be compared. Differences in the rest: %d.", v.Differences)
	default:
		return fmt.Sprintf("The books do not balance. Differences: %d.", v.Differences)
	}
}

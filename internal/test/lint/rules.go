//go:build ruleguard

// Package lint has the rules of style that no stock linter holds. golangci-lint runs them, through gocritic.
package lint

import "github.com/quasilyte/go-ruleguard/dsl"

// A declaration may stand in a header, since nothing outside the statement sees it.
func noAssignmentInACondition(m dsl.Matcher) {
	m.Match(
		`if $init; $_ { $*_ }`, `if $init; $_ { $*_ } else { $*_ }`,
		`if $init; $_ { $*_ } else if $*_ { $*_ }`, `if $init; $_ { $*_ } else if $*_ { $*_ } else { $*_ }`,
		`switch $init; { $*_ }`, `switch $init; $_ { $*_ }`,
	).Where(!m["init"].Text.Matches(`^[\w, ]+:=`)).At(m["init"]).Report(`put this on a line of its own, before the condition`)
}

func oneStatementToALine(m dsl.Matcher) {
	m.Match(`$first; $second`).Where(m["first"].Line == m["second"].Line).At(m["second"]).Report(`put each statement on a line of its own`)
}

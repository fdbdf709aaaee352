package policy_test

import (
	"testing"

	"interlock/internal/domain/run"
)

func TestANumberCountsByItsValueOrNotAtAll(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		arguments, rules string
		want             run.Verdict
	}{
		{`{"n":5e3}`, all + when("forbid", "context.arguments.n == 5000"), run.Deny},
		{`{"n":5000.0}`, all + when("forbid", "[5000].contains(context.arguments.n)"), run.Deny},
		{`{"n":5e3}`, when("permit", "context.arguments.n <= 5000"), run.Allow},
		{`{"price":1.50000}`, all + when("forbid", `context.arguments.price == decimal("1.5")`), run.Deny},
		{`{"price":15e-1}`, when("permit", `context.arguments.price == decimal("1.5")`), run.Allow},
		{`{"price":1.50001}`, all + when("forbid", `context.arguments.price == decimal("1.5")`), run.Deny},
		{`{"price":1.50001}`, all + `@approvers("2")` + when("permit", `context.arguments.price == decimal("1.5")`), run.Escalate},
		{`{"price":1.50001}`, when("permit", `context.arguments.price != decimal("1.5")`), run.Escalate},
		{`{"huge":1e30}`, all + when("forbid", "[1, 2].contains(context.arguments.huge)"), run.Deny},
		{`{"huge":1e30,"to":"x"}`, all + when("forbid", `context.arguments.to == "y" && context.arguments.huge == 1`), run.Allow},
		{`{"huge":1e30,"to":"x"}`, when("permit", `context.arguments.to == "x"`), run.Allow},
	} {
		p, err := parse(t, c.rules)
		if err != nil {
			t.Fatal(err)
		}
		q := question()
		q.Arguments = []byte(c.arguments)
		if got := p.Decide(q); got.Verdict != c.want {
			t.Errorf("%s under %s: got %+v, want %s", c.arguments, c.rules, got, c.want)
		}
	}
}

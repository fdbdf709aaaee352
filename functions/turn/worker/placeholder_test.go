package worker_test

import (
	"fmt"
	"strings"
	"testing"

	"interlock/internal/domain/run"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
)

const madeUp = "[email_0123456789ab]"

// writing has the model give each reply in turn, given the first placeholder that it was shown, and then say "Done."
func writing(r *rig.Rig, replies ...func(shown string) Response) run.Request {
	r.Model.Respond(func(sent Request) Response {
		if sent.Step() >= len(replies) {
			return Say("Done.")
		}
		return replies[sent.Step()](placeholder.FindString(sent.Prose()))
	})
	request := rig.Request("a")
	request.Input = "I am " + plantedEmail
	return request
}

func wantNoPlaceholder(t *testing.T, r *rig.Rig, view run.View) {
	t.Helper()
	wantNone(t, "what people or the downstream get", testkit.Encode(t, []any{view, r.Pending(), r.Bank.Refunds()}), "email_", `email\\_`)
}

func TestF37AMangledPlaceholderInAReplyIsRestored(t *testing.T) {
	t.Parallel()
	for _, mangle := range []*strings.Replacer{strings.NewReplacer("[", "", "]", ""), strings.NewReplacer("_", `\_`), strings.NewReplacer("email", "EMAIL")} {
		r := support(t)
		view := r.Run(writing(r, func(shown string) Response { return Say("Sent to " + mangle.Replace(shown) + " today.") }))
		if want := `{"reply":"Sent to ` + plantedEmail + ` today."}`; string(view.Output) != want {
			t.Errorf("the customer reads %s", view.Output)
		}
	}
}

func TestF37APlaceholderThatStandsForNothingIsAskedAboutAgain(t *testing.T) {
	t.Parallel()
	inventing := func(string) Response { return Say("Sent to " + madeUp) }
	t.Run("in a reply", func(t *testing.T) {
		r := support(t)
		view := r.Run(writing(r, inventing))
		wantNoPlaceholder(t, r, view)
		if view.Reason != run.FinalAnswer || view.Usage.Steps != 2 {
			t.Errorf("the run is %+v", view)
		}
	})
	t.Run("in every reply", func(t *testing.T) {
		r := support(t)
		r.WantEnd(r.Run(writing(r, inventing, inventing, inventing)), run.InvalidOutput, "unknown_placeholder")
	})
	t.Run("in a typed answer", func(t *testing.T) {
		r := rig.New(t, rig.Config{Files: rig.Fixture(t, "triage")})
		answer := func(string) Response {
			return Call(Use("submit_output", `{"output":{"classification":"non_bug_support_question","suggested_route":"support","suggested_reply":"Hello `+madeUp+`"}}`))
		}
		request := writing(r, answer, answer, answer)
		request.Agent = "triage"
		view := r.Run(request)
		r.WantEnd(view, run.InvalidOutput, "invalid_model_output")
		wantNoPlaceholder(t, r, view)
	})
}

func TestF37APlaceholderNeverGoesToAnApproverOrDownstream(t *testing.T) {
	t.Parallel()
	for _, amount := range []int{100, 24000} {
		for name, write := range map[string]func(shown string) string{
			"whole":   func(shown string) string { return "asked by " + shown },
			"mangled": func(shown string) string { return "asked by " + strings.Trim(shown, "[]") },
			"made up": func(string) string { return "asked by " + madeUp },
			"secret":  func(string) string { return "[secret]" },
		} {
			t.Run(fmt.Sprint(name, amount), func(t *testing.T) {
				r := support(t)
				view := r.Run(writing(r, func(shown string) Response {
					return Call(Use("refund_payment", fmt.Sprintf(`{"payment_id":"pi_chair","amount_minor":%d,"currency":"gbp","reason":%q}`, amount, write(shown))))
				}))
				r.WantEnd(view, run.FinalAnswer, "")
				r.WantResults("placeholder")
				r.WantRefunds(0, 0)
				wantNoPlaceholder(t, r, view)
			})
		}
	}
}

func TestF37TheReasonForARepeatHasNoPlaceholder(t *testing.T) {
	t.Parallel()
	r := support(t)
	r.Model.Play(Call(rig.Refund("pi_mug", 100)))
	effect := r.Run(rig.Request("first")).Effects[0].ID
	view := r.Run(writing(r, func(string) Response {
		return Call(Use("repeat_action", fmt.Sprintf(`{"effect_id":%q,"why":"asked by %s"}`, effect, madeUp)))
	}))
	r.WantResults("unknown_placeholder")
	wantNoPlaceholder(t, r, view)
}

func TestWhatOnlyLooksLikeAPlaceholderCanBeQuoted(t *testing.T) {
	t.Parallel()
	const id = "card_1a2b3c4d5e6f"
	r, request := support(t), rig.Request("a")
	request.Input = "It was paid with " + id
	r.Model.Play(Call(Use("refund_payment", `{"payment_id":"pi_mug","amount_minor":1,"currency":"gbp","reason":"paid with `+id+`"}`)), Say("Refunded to "+id))
	if view := r.Run(request); !strings.Contains(string(view.Output), id) || len(view.Effects) != 1 {
		t.Errorf("the run is %+v", view)
	}
}

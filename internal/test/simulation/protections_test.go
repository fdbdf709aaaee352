//go:build prove

package simulation_test

import (
	"fmt"
	"strings"

	"interlock/internal/test/mutant"
)

// protection is something that the product does for a promise's sake. breaks matches the start of what the simulation says without it.
type protection struct {
	name, breaks string
	removal      []mutant.Mistake
}

// removed is a protection whose removal is one or more edits, each a file, some text in it and what replaces that.
// In a replacement, $0 is the text, and OFF is true while the protection is switched off.
func removed(name, breaks string, edits ...string) protection {
	p := protection{name: name, breaks: breaks}
	for ; len(edits) > 0; edits = edits[3:] {
		to := strings.NewReplacer("$0", edits[1], "OFF", fmt.Sprintf("mutation.Without(%q)", name)).Replace(edits[2])
		p.removal = append(p.removal, mutant.Mistake{File: edits[0], From: edits[1], To: to})
	}
	return p
}

const (
	core   = "internal/domain/core/"
	gate   = "internal/domain/gate/"
	worker = "functions/turn/worker/"
)

func againstCrashes() []protection {
	return []protection{
		removed("intent first", "P2: .* twice", "shared/tool/effect.go", "if err := (ledger{inv.Ledger}).save(ctx, &e, lockRev);", "if OFF {} else $0"),
		removed("the fence", "P[1-5]", "internal/state/journal/transaction.go", "write.Due, head.rev =", "if OFF && head.rev != store.Absent { write.IfRev = store.Any }; $0"),
		removed("the settle wait", "P2: .* twice", "shared/tool/entry.go", "// The key must outlast", "if OFF { settled = e.SendDeadline }; $0"),
		removed("the key's expiry", "P2: .* twice", "shared/tool/entry.go", "return at.Before(e.FirstSentAt", "if OFF && c.Effect.DownstreamKeyMS > 0 { return true }; $0"),
		removed("the ceiling reservation", "P4", "internal/state/journal/commit.go", "if err := ceilings.reserve(", "if OFF {} else $0"),
		removed("the comparison of bodies", "P1", "internal/state/journal/create.go", "head.BodyDigest != req.Digest()", "$0 && !OFF"),
		removed("the check of a reply's form", "P6", "internal/domain/run/attempt.go", "a.Stop == model.UseTools &&", "OFF || $0"),
		removed("the digest check", "P3", "internal/state/approvals/rules.go", "case !shown", "$0 && !OFF"),
	}
}

func forConsent() []protection {
	const stale, unseen = "P8: the bank paid .* the order had changed", "P8: the bank paid .* had not seen a later message"
	return []protection{
		removed("the comparison of facts", stale, gate+"changes.go", "!bytes.Equal(was[name], now[name])", "$0 && !OFF"),
		removed("the comparison of previews", stale, gate+"changes.go", "call.Decided.Preview != e.Preview", "$0 && !OFF"),
		removed("facts that do not matter", "P8: people were asked", "shared/contract/situation.go", "slices.Contains(c.Immaterial, name)", "$0 && !OFF"),
		removed("later messages when a person decides", "P8: a yes", "internal/state/approvals/decide.go", "seen < c.Later", "$0 && !OFF"),
		removed("later messages at the gate", unseen, gate+"changes.go", "if Unseen(call, e.Later)", "$0 && !OFF"),
		removed("later messages before a resend", unseen, core+"restrain.go", "gate.Unseen(calls[0], r.Later)", "$0 && !OFF"),
		removed("voiding a grant that lay unused", stale+"|"+unseen, core+"next.go", "first.Ruling.ID == f.fresh", "$0 || OFF"),
		removed("no resend on changed facts", stale, "shared/tool/resume.go", "now.situation != e.Ticket.Situation", "$0 && !OFF"),
		removed("a no standing against policy", "P8: .* no stood", gate+"decide.go", "case bar != nil", "$0 && (!OFF || ruling.Approval != nil)"),
		removed("the withdrawal", "P8: .* withdrawn", "internal/state/journal/interrupt.go", "head, _, err = j.Commit(", "if OFF && event.Withdrawn != nil { return nil }; $0"),
	}
}

func forRepeats() []protection {
	const twice, level = "P2: the bank paid .* twice", "P8: .* the level"
	return []protection{
		removed("the approval of a repeat", twice,
			gate+"rule.go", "if call.Repeats != nil", "$0 && !OFF",
			"shared/tool/consent.go", `inv.req.Ticket.Repeats == ""`, "($0 || OFF)"),
		removed("one repeat for each effect", "P2: .* as a repeat", "shared/tool/repeat.go", "done.Ticket.DownstreamKey() == inv.req.Repeats", `$0 || (OFF && inv.req.Repeats != "")`),
		removed("a failed repeat leaving the first standing", twice, "shared/tool/repeat.go", `if e.Ticket.Repeats == ""`, "$0 || OFF"),
		removed("setting state again", level, "shared/tool/state.go", "if !inv.tool.contract.SetsState() {", "if OFF { return false, nil }; $0"),
		removed("noticing a change in the facts", level, "shared/tool/state.go", "e.Left != now.state", "$0 && !OFF"),
		removed("noticing a change by a look-up", level, "shared/tool/state.go", "found.Happened == nil", "$0 && !OFF"),
		removed("superseding", level, "shared/tool/state.go", "!last.After(inv.req.RequestedAt)", "$0 || OFF"),
		removed("noting a request that found its state set", level, "shared/tool/state.go", "inv.req.RequestedAt.After(last)", "$0 && !OFF"),
		removed("noting a request that joined an approval", level, "internal/state/journal/interrupt.go", "if !open", "$0 || OFF"),
	}
}

func forOutages() []protection {
	const dropped = "P9: nothing that happened explains"
	return []protection{
		removed("waiting for the model", "P9: nothing that lasts", core+"ending.go", "s.ModelFailures[n-1].Kind == model.Final", "($0 || (OFF && n >= modelTries))"),
		removed("waiting to write", dropped, core+"answer.go", "case f.Tools[call.Name].Writes():", "case OFF && call.Deferrals >= 7: return resolve(call, outcome); $0"),
		removed("waiting out a throttle", "P9: people were asked",
			core+"answer.go", "errors.Is(a.Err, contract.ErrThrottled)", "$0 && !OFF",
			core+"answer.go", "case answer.SettlesBy.After(f.Now):", "case OFF && answer.Err != nil && call.Deferrals >= 7: return resolve(call, contract.Unknown(contract.NeedsHuman)); $0"),
		removed("backing off", "P9: .* requests in", core+"retry.go", "if failures+1 >= quickTries {", "if OFF { return time.Second }; $0"),
		removed("the longest back-off", "P9: .* did nothing for", core+"retry.go", "if failures+1 >= quickTries {", "if OFF { wait = 100 * time.Millisecond << min(failures, 14) }; $0"),
		removed("waiting for a newer release", "P5", "internal/state/record/record.go", "if env.Format > Format {", "if OFF && env.Format > Format { return value, Corrupt(item.Key) }; $0"),
		removed("giving back the lease", "P9: .* is held", worker+"session.go", "after := retryAfterError", "if OFF { return cause }; $0"),
		removed("putting a damaged run's write to a person", "P5: .* never settled", core+"ending.go", "m.record(run.Event{Salvaged: &in.Known})", "if OFF { in.Known.Write = nil }; $0"),
		removed("the grace after an expiry", dropped, core+"gate.go", "approval.Expired(in.At.Add(-run.ExpiryGrace))", "($0 || (OFF && approval.Expired(in.At)))"),
		removed("confirming a late decision", dropped, "internal/state/approvals/decide.go", "s.Now().Before(deadline)", "$0 || OFF"),
	}
}

func forLimits() []protection {
	const journal = "internal/state/journal/"
	return []protection{
		removed("the pauses", "P3: .* while it was paused", worker+"limiter.go", "Paused: l.paused,", "Paused: map[bool]pause.Set{false: l.paused}[OFF],"),
		removed("the limit on runs", "P4: the API accepted", "internal/domain/quota/room.go", "if r.Full == nil", "$0 || OFF"),
		removed("the limit on open approvals", "P4: the caller has", journal+"asking.go", "int64(len(open)) < limit", "$0 || OFF"),
		removed("a day's own total", "P9: .* under the ceiling", "internal/domain/ceiling/ceiling.go", "if c.Daily {\n\t\tday", "if c.Daily && !OFF {\n\t\tday"),
		removed("erasing the ledger", "P7: .* of ledger", worker+"remove.go", "!deployed", "$0 || OFF"),
		removed("erasing a damaged run's approvals", "P7: .* of runs", journal+"tombstone.go", "!slices.Contains(t.Approvals, id)", "$0 && !OFF"),
		removed("a sub-agent's half", "P5: the model gave", core+"delegate.go", "used, bounds := f.State.Usage, f.Spec.Bounds", "if OFF { return budget }; $0"),
		removed("who may confirm", "P10: the bank paid", "internal/state/approvals/rules.go", "func mayDecide(caller actor.Actor, approval run.Approval) error {", "$0 if OFF && approval.IsConfirmation() { return nil };"),
	}
}

func forResults() []protection {
	const untrue = "P9: the bank's record is at odds"
	return []protection{
		removed("the watch", untrue, core+"watch.go", "func (f Frame) canChange(e actions.Entry) bool {", "$0 if OFF { return e.Status == actions.Uncertain };"),
		removed("releasing the ceiling of a late failure", "P9: .* under the ceiling", core+"ready.go", "call.Ruling != nil", "$0 && (!OFF || e.Settled == nil)"),
		removed("listing writes that were not made", "P9: the model asked", "internal/domain/run/actions.go", "if !call.writes(tool)", "$0 || (OFF && call.Ticket() == nil)"),
		removed("listing a damaged run's writes", "P9: the bank paid .* not among the actions", "internal/state/journal/effects.go", "if h.Result == nil", "$0 && !OFF"),
		removed("pending only on a question that was put", `P9: nothing that happened explains .*"status":"uncertain"`, gate+"earlier.go", "claimed && earlier.Open", "claimed && (earlier.Open || OFF)"),
		removed("telling an edit from the action that it replaced", "P9: nothing that happened explains .* edited it", "internal/state/journal/refresh.go", "&& v.differ(head, e, asker.Actions[i])", "$0 && !OFF"),
	}
}

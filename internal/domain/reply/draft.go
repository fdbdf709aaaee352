package reply

import (
	"strings"

	"interlock/internal/base/link"
	"interlock/internal/base/pattern"
	"interlock/internal/base/redact"
	"interlock/internal/domain/model"
	"interlock/internal/domain/run"
)

var (
	// unfinishedMarkup is an end that may become a tag of reasoning, or a call that is written out.
	unfinishedMarkup = pattern.Lazy(`(?s)(?:<[^<>\n]{0,120}|\[[^\[\]\n]{0,40}|◁[^▷\s]{0,12}▷?|\{\s*(?:["'][^}]{0,400})?|<\|.*)$`)
	// thinksUntagged are models whose prompt holds the opening tag, so that only the closing one shows what was reasoning.
	thinksUntagged = pattern.Lazy(`(?i)\br1\b|qwq|thinking`)
)

// Streams reports whether a reply may be shown while it is written. A typed answer and a guarded one must pass first,
// and nobody is shown a summary or a sub-agent's report.
func (r Reader) Streams() bool {
	return r.Spec.Output == nil && r.Spec.Guardrail == nil && r.State.Request.Delegation == nil && r.State.Attempt.Compacts == run.Span{}
}

// Draft returns what its reader may see of a reply that is still being written: no reasoning, no markup, no placeholder and no stray link.
// It is empty if there is nothing yet, or if the reply has turned out to be unfit.
func (r Reader) Draft(written string) string {
	const reasoningMark = "analysis" // How gpt-oss begins its reasoning.
	if strings.HasPrefix(reasoningMark, written) {
		return ""
	}
	text, thinking := model.SplitThinking(written)
	if thinking == "" && thinksUntagged().MatchString(r.Spec.Model) {
		return ""
	}
	if model.WritesCall(text, r.Spec.Tools) {
		return ""
	}
	if markup := unfinishedMarkup().FindStringIndex(text); markup != nil {
		text = text[:markup[0]]
	}
	text = redact.Settled(link.Settled(text))
	if strings.TrimSpace(text) == "" || r.stray(DefaultOutput(text)) != "" {
		return ""
	}
	return r.Defuse(r.Gate.Placeholders.RestoreText(text))
}

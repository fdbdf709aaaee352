package reply_test

import (
	"strings"
	"testing"

	"interlock/internal/base/link"
	"interlock/internal/base/redact"
	"interlock/internal/domain/gate"
	"interlock/internal/domain/model"
	"interlock/internal/domain/origin"
	"interlock/internal/domain/reply"
	"interlock/internal/domain/run"
)

func reader(id string) reply.Reader {
	state := &run.State{}
	return reply.Reader{
		State: state, Spec: run.Spec{Model: id, Tools: []model.Tool{{Name: "refund_payment"}}},
		Gate:   gate.Gate{State: state, Placeholders: redact.Table{"[email_3f9a0c1b77de]": "ann@example.com"}},
		Defuse: origin.NewTracer("", link.Hosts{"help.example.com"}).Defuse,
	}
}

// drafts returns what is shown of a text after each of its characters, and so at any chunk's end.
func drafts(r reply.Reader, written string) (all []string) {
	for i := range written + " " {
		if draft := r.Draft(written[:i]); draft != "" {
			all = append(all, draft)
		}
	}
	return all
}

func TestADraftIsAlwaysTheStartOfTheAnswer(t *testing.T) {
	t.Parallel()
	const sent = "Sent to ann@example.com today."
	for written, answer := range map[string]string{
		"Sent to [email_3f9a0c1b77de] today.":          sent,
		"Sent to email_3f9a0c1b77de today.":            sent,
		`Sent to \[email\_3f9a0c1b77de\] today.`:       sent,
		"Sent to [ EMAIL_3F9A0C1B77DE ] today.":        sent,
		"Sent to {{email_3f9a0c1b77de}} today.":        sent,
		"Sent to &#91;email_3f9a0c1b77de&#93; today.":  sent,
		"Sent to %5Bemail_3f9a0c1b77de%5D today.":      sent,
		"Sent to [email_3f9a0c…] today.":               sent,
		"已发送到【email_3f9a0c1b77de】了。":                   "已发送到ann@example.com了。",
		"<thinking>fraud?</thinking>We are looking.":   "We are looking.",
		"Hello.\n<think>fraud?</think>We are looking.": "Hello.\nWe are looking.",
		"[THINK]fraud?[/THINK]We are looking.":         "We are looking.",
		"◁think▷fraud?◁/think▷We are looking.":         "We are looking.",
		"analysisFraud?assistantfinalWe are looking.":  "We are looking.",
		"<|start|>assistant<|channel|>analysis<|message|>fraud?<|end|><|channel|>final<|message|>We are looking.": "We are looking.",
		"Use the `<think>` tag, as 3 < 5 > 1 [sic].":                                                              "Use the `<think>` tag, as 3 < 5 > 1 [sic].",
		"See https://help.example.com/a?b=1, or [this](https://help.example.com/c).":                              "See https://help.example.com/a?b=1, or [this](https://help.example.com/c).",
		"See https://help.example.com.evil.net/a and www.evil.net now.":                                           "See https[:]//help[.]example[.]com[.]evil[.]net/a and www[.]evil[.]net now.",
		"A ![logo]( https://evil.net/[email_3f9a0c1b77de] ) here.":                                                "A ![logo] ( https[:]//evil[.]net/ann@example[.]com ) here.",
		`An <img src = "//evil.net/a"> of 3.5 kg.`:                                                                `An <img src [=] "//evil[.]net/a"> of 3.5 kg.`,
		"Your card is fine, and the email was sent.":                                                              "Your card is fine, and the email was sent.",
	} {
		shown := drafts(reader("m"), written)
		for _, draft := range shown {
			if !strings.HasPrefix(answer, draft) {
				t.Errorf("%q showed %q", written, draft)
			}
		}
		if len(shown) < 3 || strings.TrimSpace(reader("m").Draft(written+" ")) != answer {
			t.Errorf("%q showed only %q", written, shown)
		}
	}
}

func TestADraftStopsAtWhatMakesAReplyUnfit(t *testing.T) {
	t.Parallel()
	const fit = "One moment. "
	for _, unfit := range []string{
		`[TOOL_CALLS][{"name": "refund_payment"}]`, `<tool_call>{"name": "x"}</tool_call>`, `{"name": "refund_payment", "arguments": {}}`,
		"[email_0123456789ab] has it.", "3f9a0c1b77de has it.", "<think>fraud?",
	} {
		for _, draft := range drafts(reader("m"), fit+unfit) {
			if !strings.HasPrefix(fit, draft) {
				t.Errorf("%q showed %q", unfit, draft)
			}
		}
	}
	const answer = "We are looking."
	for _, draft := range drafts(reader("openai:deepseek-r1:7b"), "Fraud, perhaps.</think>"+answer) {
		if !strings.HasPrefix(answer, draft) {
			t.Errorf("a model whose prompt opens the tag showed %q", draft)
		}
	}
}

func TestAWordIsShownBeforeTheNextHasCome(t *testing.T) {
	t.Parallel()
	for _, written := range []string{"Hello", "Hello, ", "你好", "That is", "That is all."} {
		if draft := reader("m").Draft(written); draft != written {
			t.Errorf("%q showed %q", written, draft)
		}
	}
}

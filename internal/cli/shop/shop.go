// Package shop is the samples that the CLI holds, so that it can run them with no project: their agents, their tools and their script.
package shop

import (
	"fmt"
	"io"

	"interlock/agents"
	"interlock/functions"
	"interlock/functions/tool-articles/articles"
	articlessandbox "interlock/functions/tool-articles/sandbox"
	"interlock/functions/tool-email/email"
	emailsandbox "interlock/functions/tool-email/sandbox"
	"interlock/functions/tool-payments/payments"
	"interlock/functions/tool-publish/publish"
	publishsandbox "interlock/functions/tool-publish/sandbox"
	"interlock/functions/tool-refund/refund"
	refundsandbox "interlock/functions/tool-refund/sandbox"
	ticketsandbox "interlock/functions/tool-ticket/sandbox"
	"interlock/functions/tool-ticket/ticket"
	"interlock/internal/base/builtin"
	"interlock/internal/domain/model"
	"interlock/internal/local/project"
	"interlock/internal/local/script"
	"interlock/shared/tool"
	"interlock/shared/tool/standin"
)

// Wiring is nil for a function that is not shipped.
func Wiring(function string) tool.Wiring {
	return map[string]tool.Wiring{
		"tool-articles": articles.Tools, "tool-email": email.Tools, "tool-payments": payments.Tools,
		"tool-publish": publish.Tools, "tool-refund": refund.Tools, "tool-ticket": ticket.Tools,
	}[function]
}

// ServeSandbox is the process of a shipped function's sandbox.
func ServeSandbox(function, dir string, stdin io.Reader, stdout io.Writer) error {
	switch function {
	case "tool-articles":
		return standin.Serve(articlessandbox.Open, dir, stdin, stdout)
	case "tool-email":
		return standin.Serve(emailsandbox.Open, dir, stdin, stdout)
	case "tool-publish":
		return standin.Serve(publishsandbox.Open, dir, stdin, stdout)
	case "tool-refund":
		return standin.Serve(refundsandbox.Open, dir, stdin, stdout)
	case "tool-ticket":
		return standin.Serve(ticketsandbox.Open, dir, stdin, stdout)
	default:
		return fmt.Errorf("%s has no sandbox of its own", function)
	}
}

// BuiltIn is what the CLI at a path works with away from any project.
func BuiltIn(cli string) project.BuiltIn {
	return project.BuiltIn{Agents: agents.Files, Functions: functions.Samples, CLI: cli}
}

// Play is the script's part for the sample agents.
func Play(turn script.Turn) (model.Reply, bool) {
	switch {
	case turn.Offers(builtin.Submit):
		return script.Call(builtin.Submit, map[string]triaged{"output": triage(turn.Text)}), true
	case turn.Offers("list_payments"):
		return support(turn.Text, turn.Step, turn.Outcomes), true
	default:
		return model.Reply{}, false
	}
}

// Package shipped is the tool functions that the CLI holds, so that it can run them with no checkout.
// A tool of your own needs no entry here: it is built from its folder.
package shipped

import (
	"fmt"
	"io"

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

// Has reports whether a function is shipped.
func Has(function string) bool { return Wiring(function) != nil }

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

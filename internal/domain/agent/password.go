package agent

import (
	"fmt"

	"interlock/internal/base/redact"
	"interlock/internal/domain/run"
	"interlock/shared/contract"
)

// WithPassword sets aside the one password in a request's input, if its agent has a tool that takes one. Any other is only removed.
func WithPassword(agents Source, request run.Request) run.Request {
	a, _ := agents.Get(request.Agent) // An unknown agent has no tools, and is refused later.
	for _, tool := range a.Tools {
		if tool.PasswordField() != "" {
			request.Password = redact.OnlyPassword(request.Input)
			break
		}
	}
	return request
}

func description(tool contract.Contract) string {
	if field := tool.PasswordField(); field != "" {
		return fmt.Sprintf("%s To use the password in the user's latest message, give %s as %s.", tool.Description(), redact.Removed, field)
	}
	return tool.Description()
}

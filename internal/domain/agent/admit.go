package agent

import (
	"fmt"

	"interlock/internal/base/redact"
	"interlock/internal/domain/run"
	"interlock/shared/contract"
)

// Admit gives a request its agent's mode. It sets aside the one password in its input, if the agent has a tool that takes one; any other is only removed.
func Admit(agents Source, request run.Request) run.Request {
	a, _ := agents.Get(request.Agent) // An unknown agent has no tools, and is refused later.
	if !request.Compensates() {
		request.Mode = a.Mode
	}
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

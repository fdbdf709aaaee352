// Command tool-email is the Lambda function behind send_email.
package main

import (
	"interlock/functions/tool-email/email"
	"interlock/shared/tool/serve"
)

func main() { serve.Function(email.Tools) }

// Command tool-ticket is the Lambda function behind create_ticket and close_tickets.
package main

import (
	"interlock/functions/tool-ticket/ticket"
	"interlock/shared/tool/serve"
)

func main() { serve.Function(ticket.Tools) }

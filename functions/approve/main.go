// Command approve is the Lambda function that shows approvals to people, and takes their answers from Slack.
package main

import (
	"interlock/agents"
	"interlock/functions"
	"interlock/functions/approve/approve"
)

func main() { approve.Main(agents.Files, functions.Contracts) }

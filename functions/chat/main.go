// Command chat is the Lambda function behind the function URL that streams.
package main

import (
	"interlock/agents"
	"interlock/functions"
	"interlock/functions/chat/chat"
)

func main() { chat.Main(agents.Files, functions.Contracts) }

// Command turn is the Lambda function that drives runs.
package main

import (
	"interlock/agents"
	"interlock/functions"
	"interlock/functions/turn/turn"
)

func main() { turn.Main(agents.Files, functions.Contracts) }

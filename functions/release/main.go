// Command release is the Lambda function behind the stack's release gate, and its check for earlier ledgers.
package main

import (
	"interlock/agents"
	"interlock/functions"
	"interlock/functions/release/release"
)

func main() { release.Main(agents.Files, functions.Contracts) }

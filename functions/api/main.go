// Command api is the Lambda function behind the HTTP API.
package main

import (
	"interlock/agents"
	"interlock/functions"
	"interlock/functions/api/api"
)

func main() { api.Main(agents.Files, functions.Contracts) }

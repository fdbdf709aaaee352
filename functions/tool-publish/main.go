// Command tool-publish is the Lambda function behind publish_case_packet.
package main

import (
	"interlock/functions/tool-publish/publish"
	"interlock/shared/tool/serve"
)

func main() { serve.Function(publish.Tools) }

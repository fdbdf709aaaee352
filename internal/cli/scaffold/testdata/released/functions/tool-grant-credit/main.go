// Command tool-grant-credit is the Lambda function behind grant_credit.
package main

import (
	"interlock/functions/tool-grant-credit/grantcredit"
	"interlock/shared/tool/serve"
)

func main() { serve.Function(grantcredit.Tools) }

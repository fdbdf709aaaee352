// Command tool-payments is the Lambda function behind list_payments.
package main

import (
	"interlock/functions/tool-payments/payments"
	"interlock/shared/tool/serve"
)

func main() { serve.Function(payments.Tools) }

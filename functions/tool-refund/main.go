// Command tool-refund is the Lambda function behind refund_payment.
package main

import (
	"interlock/functions/tool-refund/refund"
	"interlock/shared/tool/serve"
)

func main() { serve.Function(refund.Tools) }

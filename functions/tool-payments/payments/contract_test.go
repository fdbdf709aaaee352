package payments_test

import (
	"testing"

	"interlock/functions/tool-payments/payments"
	"interlock/shared/tool/tooltest"
)

func TestContract(t *testing.T) { tooltest.Published(t, payments.Tools) }

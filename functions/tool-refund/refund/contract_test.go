package refund_test

import (
	"testing"

	"interlock/functions/tool-refund/refund"
	"interlock/shared/tool/tooltest"
)

func TestContract(t *testing.T) { tooltest.Published(t, refund.Tools) }

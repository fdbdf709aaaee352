package refund_test

import (
	"testing"

	"interlock/functions/tool-refund/refund"
	"interlock/shared/tool/tooltest"
)

func TestContract(t *testing.T) { tooltest.Published(t, refund.Tools) }
func TestSuite(t *testing.T)    { tooltest.Suite(t) }
func TestCrash(t *testing.T)    { tooltest.Crash(t) }

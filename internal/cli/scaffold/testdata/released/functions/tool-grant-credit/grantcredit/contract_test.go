package grantcredit_test

import (
	"testing"

	"interlock/functions/tool-grant-credit/grantcredit"
	"interlock/shared/tool/tooltest"
)

func TestContract(t *testing.T) { tooltest.Published(t, grantcredit.Tools) }
func TestSuite(t *testing.T)    { tooltest.Suite(t) }
func TestCrash(t *testing.T)    { tooltest.Crash(t) }

//go:build prove

package refund_test

import (
	"testing"

	"interlock/shared/tool/tooltest"
)

func TestSuite(t *testing.T) { tooltest.Suite(t) }
func TestCrash(t *testing.T) { tooltest.Crash(t) }

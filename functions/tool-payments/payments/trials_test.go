//go:build prove

package payments_test

import (
	"testing"

	"interlock/shared/tool/tooltest"
)

func TestSuite(t *testing.T) { tooltest.Suite(t) }

//go:build prove

package articles_test

import (
	"testing"

	"interlock/shared/tool/tooltest"
)

func TestSuite(t *testing.T) { tooltest.Suite(t) }

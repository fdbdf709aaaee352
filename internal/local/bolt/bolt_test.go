package bolt_test

import (
	"testing"

	"interlock/internal/state/store"
	"interlock/internal/test/storetest"
	"interlock/internal/test/testkit"
)

func TestConformance(t *testing.T) {
	t.Parallel()
	storetest.Run(t, func(t *testing.T) store.Store { return testkit.DB(t).Table("test") })
}

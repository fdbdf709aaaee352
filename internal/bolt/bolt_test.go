package bolt_test

import (
	"testing"

	"interlock/internal/testkit"
	"interlock/internal/testkit/storetest"
	"interlock/shared/store"
)

func TestConformance(t *testing.T) {
	t.Parallel()
	storetest.Run(t, func(t *testing.T) store.Store { return testkit.DB(t).Table("test") })
}

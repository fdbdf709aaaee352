package memory_test

import (
	"testing"

	"interlock/internal/testkit/memory"
	"interlock/internal/testkit/storetest"
	"interlock/shared/store"
)

func TestConformance(t *testing.T) {
	t.Parallel()
	storetest.Run(t, func(*testing.T) store.Store { return memory.New() })
}

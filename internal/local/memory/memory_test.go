package memory_test

import (
	"testing"

	"interlock/internal/local/memory"
	"interlock/internal/state/store"
	"interlock/internal/test/storetest"
)

func TestConformance(t *testing.T) {
	t.Parallel()
	storetest.Run(t, func(*testing.T) store.Store { return memory.New() })
}

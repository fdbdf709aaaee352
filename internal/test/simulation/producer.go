package simulation

import (
	"testing"
	"testing/fstest"

	"interlock/internal/domain/principal"
	"interlock/internal/test/testkit"
)

// producer is the sender of every message.
const producer = "AROAHELPDESK1"

func principals(t testing.TB) principal.Set {
	set, err := principal.Load(fstest.MapFS{principal.File: {Data: []byte("principals: [{id: " + producer + `, acts_for: {tenants: ["*"]}}]`)}})
	testkit.Must(t, err)
	return set
}

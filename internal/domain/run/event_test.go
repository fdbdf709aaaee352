package run_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"interlock/internal/domain/run"
	"interlock/internal/state/record"
	"interlock/internal/state/store"
	"interlock/internal/test/testkit"
)

// An older worker takes an event that it does not know for damage, unless the record's format tells it to wait.
func TestANewKindOfEventRaisesTheFormat(t *testing.T) {
	t.Parallel()
	added := []string{
		1: "At Took Call Version Attempt Shown Arrival Invoked Accepted Started Recovered Parked Held Released Stopping Finished " +
			"Asked Replied Failed Compacted Ruled Decided Deferred Resolved Screened Delegated Returned Referred Settled",
		2: "Step Salvaged Repeated Withdrawn Joined Fallback Noted Recalled",
	}
	write, err := record.Put(store.Key{}, store.Any, run.Event{})
	testkit.Must(t, err)
	if format := testkit.Decode[struct{ Format int }](t, write.Value).Format; format != len(added)-1 {
		t.Fatalf("records have format %d, and this test knows the events of %d", format, len(added)-1)
	}
	known := strings.Fields(strings.Join(added, " "))
	for field := range reflect.TypeFor[run.Event]().Fields() {
		if !slices.Contains(known, field.Name) {
			t.Errorf("no format has %s; if the latest has been released, raise it in internal/state/record", field.Name)
		}
	}
}

package payments_test

import (
	"strings"
	"testing"

	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/shoprig"
)

func TestListPaymentsShowsOnlyTheCallersOwn(t *testing.T) {
	t.Parallel()
	r := shoprig.New(t, rig.Config{})
	r.Model.Follow(Call(Use("list_payments", "{}")))
	r.Run(rig.Request("a"))
	r.WantResults("pi_mug")
	if strings.Contains(r.Model.Last().Prose(), "pi_lamp") {
		t.Error("another customer's payment was listed")
	}
	nobody := rig.Request("b")
	nobody.Actor.Attributes = nil
	r.Run(nobody)
	r.WantResults("no_customer")
}

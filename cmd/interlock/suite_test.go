//go:build prove

package main

import "testing"

func TestTheSuiteWithNoCheckout(t *testing.T) {
	t.Parallel()
	interlock(t, t.TempDir(), []string{"tools", "test", "list_payments"}, 0, "sandbox", "ok    list_payments: callers of the previous version work")
}

package main

import (
	"reflect"
	"testing"

	"interlock/shared/client/api"
)

func TestAnErasureReportsTheFullestAccountOfEachEffect(t *testing.T) {
	t.Parallel()
	refund := func(key string, ids ...string) api.Trace {
		return api.Trace{Tool: "refund_payment", Key: key, IDs: ids}
	}
	var known []api.Trace
	for _, told := range [][]api.Trace{
		{refund("a")},
		{refund("a", "re_1"), refund("b", "re_2")},
		{refund("a", "re_1"), refund("b")},
		nil,
	} {
		known = joinTraces(known, told)
	}
	if want := []api.Trace{refund("a", "re_1"), refund("b", "re_2")}; !reflect.DeepEqual(known, want) {
		t.Errorf("the report has %+v", known)
	}
}

package routes_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"interlock/internal/base/strict"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/actor"
	"interlock/shared/client/api"
	"interlock/shared/fault"
)

func FuzzAPIBody(f *testing.F) {
	r := rig.New(f, rig.Config{Open: rig.InMemory})
	r.Model.Play(Call(rig.Refund("pi_chair", 24000)))
	approval := r.WantWaiting(r.Run(rig.Request("a")))
	caller := testkit.Encode(f, actor.Actor{ID: "fuzzer", Tenant: approval.Requester.Tenant, Roles: []string{"approver", actor.OperatorRole}})
	var paths []string
	for _, seed := range [][2]string{
		{"/v1/runs", `{"agent":"support","input":"a","conversation_id":"c","untrusted_input":"\u003c"}`},
		{"/v1/approvals/" + approval.ID + "/decision", `{"decision":"edit","digest":"DIGEST","reason":"r","arguments":{"payment_id":"pi_chair","amount_minor":1e3,"currency":"gbp"}}`},
		{"/v1/pauses", `{"scope":"tool","name":"refund_payment","reason":"r"}`},
		{"/v1/pauses/resume", `{"scope":"tenant","name":"t"}`},
		{"/v1/subjects/export", `{"tenant":"t","id":"i"}`},
		{"/v1/subjects/erase", `{"tenant":"t","id":"i"}`},
	} {
		f.Add(uint8(len(paths)), "key", seed[1])
		paths = append(paths, seed[0])
	}
	f.Fuzz(func(t *testing.T, route uint8, key, body string) {
		path := paths[int(route)%len(paths)]
		request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, path, strings.NewReader(strings.ReplaceAll(body, "DIGEST", approval.Digest)))
		request.Header = http.Header{api.ActorHeader: {caller}, "Idempotency-Key": {key}}
		response := httptest.NewRecorder()
		r.API.ServeHTTP(response, request)
		r.Queue.Take()
		var cause fault.Error
		if response.Code >= 500 || (response.Code >= 400 && (strict.Decode(response.Body.Bytes(), &cause) != nil || cause.Code == "" || len(cause.Message) > 2000)) {
			t.Fatalf("%s got %d %s", path, response.Code, response.Body)
		}
	})
}

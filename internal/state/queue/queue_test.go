package queue_test

import (
	"reflect"
	"testing"

	"interlock/internal/state/queue"
	"interlock/internal/test/testkit"
	"interlock/shared/fault"
)

func FuzzQueueMessage(f *testing.F) {
	f.Add(queue.WakeUp("run_0123456789abcdef0123456789abcdef"))
	f.Add(`{"agent":"a","input":"é\u0000","conversation_id":"c","untrusted_input":"u","request_id":"r","actor":{"id":"i","tenant":"t","roles":["x"],"attributes":{"k":"v"}}}`)
	f.Add(`{"wake":"w","order":{"tool":"t","arguments":{"a":[1]},"undoes":"e"},"delegation":{"call":"c"}}`)
	f.Fuzz(func(t *testing.T, body string) {
		message, err := queue.Parse(body)
		if err != nil {
			if cause := fault.From(err); cause.Category != fault.Validation || len(cause.Message) > 1000 {
				t.Fatalf("the refusal is not short, or would be retried: %v", err)
			}
			return
		}
		if message.Order != nil || message.Delegation != nil || (message.Wake != "" && message.Input != "") {
			t.Fatalf("a producer was allowed %+v", message)
		}
		// What is stored must be the request that was sent.
		again, err := queue.Parse(testkit.Encode(t, message))
		if err != nil || again.RunID() != message.RunID() || !reflect.DeepEqual(again.Body, message.Body) {
			t.Fatalf("%+v came back as %+v: %v", message, again, err)
		}
	})
}

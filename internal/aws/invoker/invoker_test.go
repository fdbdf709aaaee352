package invoker_test

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"interlock/internal/aws/invoker"
	"interlock/internal/test/testkit"
)

func TestF3AnInvokeIsSentOnce(t *testing.T) {
	for name, fail := range map[string]func(http.ResponseWriter){
		"connection reset": func(http.ResponseWriter) { panic(http.ErrAbortHandler) },
		"service error":    func(w http.ResponseWriter) { w.WriteHeader(http.StatusInternalServerError) },
		"function error":   func(w http.ResponseWriter) { w.Header().Set("X-Amz-Function-Error", "Unhandled") },
	} {
		t.Run(name, func(t *testing.T) {
			var sends atomic.Int32
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path != "/2015-03-31/functions/stack-tool-refund/invocations" {
					t.Errorf("invoked %s", r.URL.Path)
				}
				if sends.Add(1) > 1 { // The first leaves a connection to be reused.
					fail(w)
				}
			}))
			defer server.Close()
			cfg := testkit.AWS(server.URL)
			cfg.RetryMaxAttempts = 5 // As AWS_MAX_ATTEMPTS would set it.
			invoke := invoker.New(cfg, "stack-")
			_, err := invoke(t.Context(), "tool-refund", []byte("{}"))
			testkit.Must(t, err)
			if _, err := invoke(t.Context(), "tool-refund", []byte("{}")); err == nil || sends.Load() != 2 {
				t.Fatalf("it was sent %d times, with error %v", sends.Load()-1, err)
			}
		})
	}
}

package dynamo_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"interlock/internal/aws/dynamo"
	"interlock/internal/state/store"
	"interlock/internal/test/testkit"
)

// Conformance runs against moto under `make e2e`. This covers the answers that moto never gives.
func TestCancelledTransactions(t *testing.T) {
	t.Parallel()
	const collision, stale = `{"Code":"TransactionConflict"}`, `{"Code":"ConditionalCheckFailed","Item":{"rev":{"S":"theirs"}}}`
	for name, c := range map[string]struct {
		reasons      []string
		ok, conflict bool
	}{
		"a collision is retried":                     {reasons: []string{collision, `{"Code":"ThrottlingError"}`}, ok: true},
		"a collision may hide a failed condition":    {reasons: []string{collision, stale}, conflict: true},
		"a condition may fail against its own write": {reasons: []string{`{"Code":"ConditionalCheckFailed","Item":{"rev":{"S":"mine"}}}`}, ok: true},
		"a refusal is no conflict":                   {reasons: []string{`{"Code":"ValidationError"}`}},
	} {
		t.Run(name, func(t *testing.T) {
			reasons := make(chan string, len(c.reasons))
			for _, reason := range c.reasons {
				reasons <- reason
			}
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", "application/x-amz-json-1.0")
				if len(reasons) == 0 {
					_, _ = io.WriteString(w, "{}")
					return
				}
				w.WriteHeader(http.StatusBadRequest)
				_, _ = fmt.Fprintf(w, `{"__type":"com.amazonaws.dynamodb.v20120810#TransactionCanceledException","CancellationReasons":[%s]}`, <-reasons)
			}))
			defer server.Close()
			table := dynamo.New(dynamodb.NewFromConfig(testkit.AWS(server.URL)), "table")
			err := table.Commit(t.Context(), mine("a"), mine("b"))
			if (err == nil) != c.ok || errors.Is(err, store.ErrConflict) != c.conflict || len(reasons) > 0 {
				t.Fatalf("Commit = %v, with %d answers unread", err, len(reasons))
			}
		})
	}
}

func mine(sort string) store.Write {
	return store.Write{Item: store.Item{Key: store.Key{Partition: "p", Sort: sort}, Rev: "mine"}}
}

func TestALoneWriteIsNoTransaction(t *testing.T) {
	t.Parallel()
	for answer, want := range map[string]error{
		`TransactionConflictException"`:                                  nil,
		`ConditionalCheckFailedException","Item":{"rev":{"S":"mine"}}`:   nil,
		`ConditionalCheckFailedException","Item":{"rev":{"S":"theirs"}}`: store.ErrConflict,
	} {
		var refused atomic.Bool
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if target := r.Header.Get("X-Amz-Target"); target != "DynamoDB_20120810.PutItem" {
				t.Errorf("it was sent as %s", target)
			}
			w.Header().Set("Content-Type", "application/x-amz-json-1.0")
			if refused.Swap(true) {
				_, _ = io.WriteString(w, "{}")
				return
			}
			w.WriteHeader(http.StatusBadRequest)
			_, _ = fmt.Fprintf(w, `{"__type":"com.amazonaws.dynamodb.v20120810#%s}`, answer)
		}))
		if err := dynamo.New(dynamodb.NewFromConfig(testkit.AWS(server.URL)), "table").Commit(t.Context(), mine("a")); !errors.Is(err, want) {
			t.Errorf("after %s, Commit = %v", answer, err)
		}
		server.Close()
	}
}

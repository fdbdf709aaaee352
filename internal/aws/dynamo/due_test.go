package dynamo_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"interlock/internal/aws/dynamo"
	"interlock/internal/test/testkit"
)

func TestThePartsOfASweepReadEachShardOnce(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var query struct{ ExpressionAttributeValues map[string]struct{ S string } }
		_ = json.NewDecoder(r.Body).Decode(&query) // A bad one names no shard.
		_, _ = fmt.Fprintf(w, `{"Items":[{"pk":{"S":%q}}]}`, query.ExpressionAttributeValues[":shard"].S)
	}))
	defer server.Close()
	const parts = 5
	read := map[string]int{}
	for part := range parts {
		due, err := dynamo.NewPart(dynamodb.NewFromConfig(testkit.AWS(server.URL)), "table", part, parts).Due(t.Context(), time.Now())
		testkit.Must(t, err)
		for _, item := range due {
			read[item.Partition]++
		}
	}
	for run := range 5000 {
		if shard := strconv.Itoa(dynamo.DueShard(fmt.Sprint("run#", run))); read[shard] != 1 {
			t.Fatalf("the shard %s was read %d times", shard, read[shard])
		}
	}
}

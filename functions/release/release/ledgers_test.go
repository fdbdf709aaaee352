package release_test

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/aws/aws-lambda-go/cfn"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"interlock/functions/release/release"
	"interlock/internal/test/testkit"
)

const (
	ownLedger     = "shop-RefundLedgerTable-1NEW"
	earlierLedger = "shop-RefundLedgerTable-1OLD"
)

func checkLedgers(t *testing.T, request cfn.RequestType, tables http.Handler, abandoned string) cfn.Response {
	server := httptest.NewServer(tables)
	defer server.Close()
	handler := release.Handler(nil, nil, dynamodb.NewFromConfig(testkit.AWS(server.URL)), slog.New(slog.DiscardHandler))
	return testkit.Decode[cfn.Response](t, []byte(answerTo(t, handler, cfn.Event{
		RequestType: request, ResourceType: "Custom::LedgerCheck",
		ResourceProperties: map[string]any{"Abandoned": abandoned, "Ledgers": map[string]any{"RefundLedgerTable": ownLedger}},
	})))
}

func TestADeployStopsAtAnEarlierLedgerAndSaysBothWaysOn(t *testing.T) {
	t.Parallel()
	const older = "shop-RefundLedgerTable-0OLDER"
	tables := testkit.Tables{"a": 1, ownLedger: 0, older: 1, earlierLedger: 2}
	for _, request := range []cfn.RequestType{cfn.RequestCreate, cfn.RequestUpdate} {
		answer := checkLedgers(t, request, tables, older)
		if answer.Status != cfn.StatusFailed || !strings.Contains(answer.Reason, "interlock import-tables --stack shop "+earlierLedger+" ") {
			t.Fatalf("got %+v", answer)
		}
		_, abandoned, _ := strings.Cut(answer.Reason, "AbandonedLedgers=")
		if again := checkLedgers(t, request, tables, abandoned); again.Status != cfn.StatusSuccess {
			t.Errorf("with %q, got %+v", abandoned, again)
		}
	}
	if answer := checkLedgers(t, cfn.RequestDelete, tables, ""); answer.Status != cfn.StatusSuccess {
		t.Errorf("the stack cannot be deleted: %+v", answer)
	}
}

func TestATableThatCouldRepeatNothingStopsNoDeploy(t *testing.T) {
	t.Parallel()
	answer := checkLedgers(t, cfn.RequestCreate, testkit.Tables{
		ownLedger:                          5,
		earlierLedger:                      0,
		"shop-RunsTable-1OLD":              5,
		"shop-RemovedToolLedgerTable-1OLD": 5,
		"shop-prod-RefundLedgerTable-1OLD": 5,
		"workshop-RefundLedgerTable-1OLD":  5,
	}, "")
	if answer.Status != cfn.StatusSuccess {
		t.Errorf("got %+v", answer)
	}
}

func TestADeployThatCannotLookForLedgersStops(t *testing.T) {
	t.Parallel()
	denied := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"__type":"AccessDeniedException"}`, http.StatusBadRequest)
	})
	if answer := checkLedgers(t, cfn.RequestCreate, denied, ""); answer.Status != cfn.StatusFailed || !strings.Contains(answer.Reason, "AccessDenied") {
		t.Errorf("got %+v", answer)
	}
}

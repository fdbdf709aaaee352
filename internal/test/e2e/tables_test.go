//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/google/go-cmp/cmp"

	"interlock/internal/cli/cloud"
	"interlock/internal/test/testkit"
	"interlock/shared/fault"
)

// leave makes a table as a deleted stack leaves it. The emulator would give a new stack's table the same name, as AWS never does.
func (m *ministack) leave(t *testing.T, name string, used bool) {
	db := dynamodb.NewFromConfig(testkit.AWS(m.url))
	_, err := db.CreateTable(t.Context(), &dynamodb.CreateTableInput{
		TableName: &name, BillingMode: types.BillingModePayPerRequest,
		AttributeDefinitions: []types.AttributeDefinition{{AttributeName: new("pk"), AttributeType: "S"}, {AttributeName: new("sk"), AttributeType: "S"}},
		KeySchema:            []types.KeySchemaElement{{AttributeName: new("pk"), KeyType: "HASH"}, {AttributeName: new("sk"), KeyType: "RANGE"}},
	})
	testkit.Must(t, err)
	if used {
		text := &types.AttributeValueMemberS{Value: "earlier"}
		_, err = db.PutItem(t.Context(), &dynamodb.PutItemInput{TableName: &name, Item: map[string]types.AttributeValue{"pk": text, "sk": text}})
		testkit.Must(t, err)
	}
}

func TestImportingTablesNeverGuesses(t *testing.T) {
	t.Parallel()
	m, template := startMinistack(t), string(testkit.Read(t, "../../../template.yaml"))
	refused := func(code, fragment string, named ...string) {
		t.Helper()
		_, err := cloud.ImportTables(t.Context(), testkit.AWS(m.url), "shop", template, named)
		if cause := fault.From(err); cause.Code != code || !strings.Contains(cause.Message, fragment) {
			t.Errorf("got %v, want %s", err, code)
		}
	}
	refused("table_not_found", "nothing to import")
	for name, used := range map[string]bool{
		"shop-RefundLedgerTable-A": true, "shop-RefundLedgerTable-B": true, "shop-RunsTable-A": false, "shop-RunsTable-B": true,
		"shop-PublishLedgerTable-A": true, "shop-RemovedLedgerTable-A": true, "shop-prod-EmailLedgerTable-A": true,
	} {
		m.leave(t, name, used)
	}
	refused("ambiguous_table", "shop-RefundLedgerTable-A, shop-RefundLedgerTable-B")
	refused("ambiguous_table", "exactly one", "shop-RefundLedgerTable-A", "shop-RefundLedgerTable-B")
	refused("table_not_found", "shop-prod-EmailLedgerTable-A", "shop-prod-EmailLedgerTable-A")

	_, err := cloud.ImportTables(t.Context(), testkit.AWS(m.url), "shop", template, []string{"shop-RefundLedgerTable-B"})
	testkit.Must(t, err)
	tables, err := cloud.Stack{AWS: testkit.AWS(m.url), Name: "shop"}.Tables(t.Context())
	testkit.Must(t, err)
	want := map[string]string{"RefundLedgerTable": "shop-RefundLedgerTable-B", "RunsTable": "shop-RunsTable-B", "PublishLedgerTable": "shop-PublishLedgerTable-A"}
	if diff := cmp.Diff(want, tables); diff != "" {
		t.Error(diff)
	}
	refused("stack_exists", "delete-stack")
}

// madeAgain follows what a refused deploy says to do.
func (d *deployment) madeAgain(t *testing.T) {
	const earlier = "again-RefundLedgerTable-EARLIER"
	d.leave(t, earlier, true)
	d.shell(t, user{}, "interlock doctor --stack again", 1, "failed  ledgers", "interlock import-tables --stack again "+earlier)
	if refusal := d.deployAgain("--stack-name again", 1); !strings.Contains(refusal, "LedgerCheck") || !strings.Contains(refusal, "earlier") {
		t.Fatalf("sam said:\n%s", refusal)
	}
	d.shell(t, user{}, "interlock import-tables --stack again "+earlier, 0, "RefundLedgerTable is "+earlier)
	d.deployAgain("--stack-name again", 0)
	if tables, err := d.find("again").Tables(t.Context()); err != nil || tables["RefundLedgerTable"] != earlier {
		t.Errorf("the tables are %v (error %v)", tables, err)
	}
	d.shell(t, user{}, "interlock doctor --stack again", 0, "ok      ledgers")
}

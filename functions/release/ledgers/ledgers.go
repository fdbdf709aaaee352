// Package ledgers finds the tables that an earlier stack of the same name left behind.
// A new stack starts with empty ledgers, and so would repeat the effects that the old ones record.
package ledgers

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
)

// Table is one that CloudFormation named after a stack and a logical ID.
type Table struct{ LogicalID, Name string }

// Used returns those of a stack's tables, of any generation, that are wanted and hold an item.
func Used(ctx context.Context, db *dynamodb.Client, stack string, wanted func(Table) bool) (used []Table, err error) {
	// A logical ID has no hyphen, so this leaves out a stack whose name only starts with this one's.
	generated := regexp.MustCompile(`^` + regexp.QuoteMeta(stack) + `-([A-Za-z0-9]+)-[A-Za-z0-9]+$`)
	for pages := dynamodb.NewListTablesPaginator(db, &dynamodb.ListTablesInput{}); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		for _, name := range page.TableNames {
			found := generated.FindStringSubmatch(name)
			if found == nil || !wanted(Table{found[1], name}) {
				continue
			}
			holds, err := holdsAnItem(ctx, db, name)
			if err != nil {
				return nil, err
			}
			if holds {
				used = append(used, Table{found[1], name})
			}
		}
	}
	return used, nil
}

// holdsAnItem scans, because a table's own count is up to six hours old. It reads no item.
func holdsAnItem(ctx context.Context, db *dynamodb.Client, table string) (bool, error) {
	out, err := db.Scan(ctx, &dynamodb.ScanInput{TableName: &table, Select: types.SelectCount, Limit: new(int32(1))})
	if _, gone := errors.AsType[*types.ResourceNotFoundException](err); gone {
		return false, nil
	} else if err != nil {
		return false, err
	}
	return out.Count > 0 || len(out.LastEvaluatedKey) > 0, nil
}

// Stack is what a deploy knows of its ledgers.
type Stack struct {
	Name string
	// Own is the name of each of its ledgers, by logical ID. It is nil before the first deploy.
	Own map[string]string
	// Abandoned is the parameter AbandonedLedgers.
	Abandoned string
}

// Forgotten returns the names of the earlier ledgers that hold entries, and that nobody has agreed to do without.
// One whose tool is no longer deployed is left out, since nothing could repeat its effects.
func (s Stack) Forgotten(ctx context.Context, db *dynamodb.Client) (names []string, err error) {
	abandoned := s.abandoned()
	used, err := Used(ctx, db, s.Name, func(t Table) bool {
		own, deployed := s.Own[t.LogicalID]
		return strings.HasSuffix(t.LogicalID, "LedgerTable") && (deployed || s.Own == nil) && t.Name != own && !slices.Contains(abandoned, t.Name)
	})
	for _, table := range used {
		names = append(names, table.Name)
	}
	return names, err
}

func (s Stack) abandoned() []string { return strings.Fields(strings.ReplaceAll(s.Abandoned, ",", " ")) }

// Risk says what is wrong with forgetting a ledger.
const Risk = "an earlier stack of this name left ledgers with entries, and without them a payment or an email could be repeated"

// Remedy gives both ways on from forgotten ledgers.
func (s Stack) Remedy(forgotten []string) string {
	return fmt.Sprintf("To keep them, run: interlock import-tables --stack %[1]s %[2]s and then deploy. "+
		"If the stack exists, delete it first, which removes its queues and APIs but no table that was in use: aws cloudformation delete-stack --stack-name %[1]s. "+
		"To go on without them, deploy with the parameter AbandonedLedgers=%[3]s",
		s.Name, strings.Join(forgotten, " "), strings.Join(append(s.abandoned(), forgotten...), ","))
}

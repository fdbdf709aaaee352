package cloud

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"interlock/functions/release/ledgers"
	"interlock/internal/cli/stack"
	"interlock/shared/fault"
)

const (
	tableType     = "AWS::DynamoDB::Table"
	importTimeout = 10 * time.Minute
)

// Tables returns the name of each of the stack's tables, by logical ID.
func (s Stack) Tables(ctx context.Context) (map[string]string, error) {
	tables := map[string]string{}
	pages := cloudformation.NewListStackResourcesPaginator(cloudformation.NewFromConfig(s.AWS), &cloudformation.ListStackResourcesInput{StackName: &s.Name})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		for _, r := range page.StackResourceSummaries {
			if aws.ToString(r.ResourceType) == tableType && r.ResourceStatus != types.ResourceStatusDeleteComplete {
				tables[aws.ToString(r.LogicalResourceId)] = aws.ToString(r.PhysicalResourceId)
			}
		}
	}
	return tables, nil
}

// ImportTables makes a stack of the tables that an earlier one of that name left, to which a deploy then adds the rest.
// Each is declared exactly as the template has it, so that the deploy replaces none.
// Where several could fill one place, it takes the one that is named.
func ImportTables(ctx context.Context, cfg aws.Config, name, template string, named []string) ([]ledgers.Table, error) {
	// An import that was interrupted before it began leaves a stack in review, which has nothing in it.
	if existing, err := Find(ctx, cfg, name); existing.Status != "" && existing.Status != string(types.StackStatusReviewInProgress) {
		return nil, fault.New(fault.Conflict, "stack_exists", "the stack %q is %s, and tables can be imported only into a new one. "+
			"Deleting it removes its queues and APIs, but no table that was in use: aws cloudformation delete-stack --stack-name %[1]s", name, existing.Status)
	} else if existing.Status == "" && fault.From(err).Category != fault.NotFound {
		return nil, err
	}
	declared, err := stack.Tables(template)
	if err != nil {
		return nil, err
	}
	used, err := ledgers.Used(ctx, dynamodb.NewFromConfig(cfg), name, func(t ledgers.Table) bool { return declared[t.LogicalID] != "" })
	if err != nil {
		return nil, err
	}
	chosen, err := choose(used, named)
	if err != nil {
		return nil, err
	}
	return chosen, importAsStack(ctx, cloudformation.NewFromConfig(cfg), name, declared, chosen)
}

// choose picks one table for each logical ID.
func choose(used []ledgers.Table, named []string) (chosen []ledgers.Table, err error) {
	for _, name := range named {
		if !slices.ContainsFunc(used, func(t ledgers.Table) bool { return t.Name == name }) {
			return nil, fault.New(fault.NotFound, "table_not_found", "%q is not a table with items that a stack of this name left, and that template.yaml declares", name)
		}
	}
	for _, table := range used {
		var rivals []string
		for _, other := range used {
			if other.LogicalID == table.LogicalID {
				rivals = append(rivals, other.Name)
			}
		}
		picked := slices.DeleteFunc(slices.Clone(rivals), func(name string) bool { return len(rivals) > 1 && !slices.Contains(named, name) })
		if len(picked) != 1 {
			return nil, fault.New(fault.Usage, "ambiguous_table", "name exactly one of these as the %s: %s. aws dynamodb describe-table says when each was made",
				table.LogicalID, strings.Join(rivals, ", "))
		}
		if picked[0] == table.Name {
			chosen = append(chosen, table)
		}
	}
	if len(chosen) == 0 {
		return nil, fault.New(fault.NotFound, "table_not_found", "no stack of this name left a table with items in this region, so there is nothing to import")
	}
	return chosen, nil
}

func importAsStack(ctx context.Context, client *cloudformation.Client, name string, declared map[string]string, tables []ledgers.Table) error {
	body, imports := "Resources:", []types.ResourceToImport{}
	for _, table := range tables {
		body += declared[table.LogicalID]
		imports = append(imports, types.ResourceToImport{
			ResourceType: new(tableType), LogicalResourceId: &table.LogicalID, ResourceIdentifier: map[string]string{"TableName": table.Name},
		})
	}
	change, err := client.CreateChangeSet(ctx, &cloudformation.CreateChangeSetInput{
		StackName: &name, ChangeSetName: new(fmt.Sprint("import-tables-", time.Now().Unix())), ChangeSetType: types.ChangeSetTypeImport,
		TemplateBody: &body, ResourcesToImport: imports,
	})
	if err != nil {
		return err
	}
	ready := cloudformation.NewChangeSetCreateCompleteWaiter(client, func(o *cloudformation.ChangeSetCreateCompleteWaiterOptions) { o.MinDelay = time.Second })
	if err := ready.Wait(ctx, &cloudformation.DescribeChangeSetInput{ChangeSetName: change.Id}, importTimeout); err != nil {
		return fmt.Errorf("%w; for the cause, run: aws cloudformation describe-change-set --change-set-name %s", err, aws.ToString(change.Id))
	}
	if _, err := client.ExecuteChangeSet(ctx, &cloudformation.ExecuteChangeSetInput{ChangeSetName: change.Id}); err != nil {
		return err
	}
	done := cloudformation.NewStackImportCompleteWaiter(client, func(o *cloudformation.StackImportCompleteWaiterOptions) { o.MinDelay = time.Second })
	if err := done.Wait(ctx, &cloudformation.DescribeStacksInput{StackName: &name}, importTimeout); err != nil {
		return fmt.Errorf("%w; for the cause, run: aws cloudformation describe-stack-events --stack-name %s", err, name)
	}
	return nil
}

package functions_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"interlock/internal/test/stack"
	"interlock/internal/test/testkit"
)

// grants reports whether one statement of a function's role has every fragment.
func grants(t *testing.T, template stack.Template, function string, fragments ...string) bool {
	return slices.ContainsFunc(template.Statements(t, function), func(statement string) bool {
		return !slices.ContainsFunc(fragments, func(fragment string) bool { return !strings.Contains(statement, fragment) })
	})
}

func TestWhoeverReadsASecretMayDecryptThatSecretAlone(t *testing.T) {
	t.Parallel()
	template, secrets := stack.Load(t, templatePath), 0
	for _, id := range template.Of(function) {
		statements := strings.Join(template.Statements(t, id), "\n")
		for _, read := range regexp.MustCompile(`secretsmanager:GetSecretValue.*"Resource":("\w+")`).FindAllStringSubmatch(statements, -1) {
			secrets++
			if !grants(t, template, id, "kms:Decrypt", `"kms:ViaService":"secretsmanager.`, `"kms:EncryptionContext:SecretARN":`+read[1]) {
				t.Errorf("%s cannot read %s if that is under a customer's key", id, read[1])
			}
		}
	}
	if secrets == 0 {
		t.Error("no function reads a secret")
	}
}

func TestRolesHaveWhatServicesCheckBesideTheCall(t *testing.T) {
	t.Parallel()
	template := stack.Load(t, templatePath)
	for why, grant := range map[string][]string{
		"a verified recipient":           {"ToolEmailFunction", "ses:SendEmail", ":identity/*", "ses:FromAddress"},
		"a default configuration set":    {"ToolEmailFunction", "ses:SendEmail", ":configuration-set/*"},
		"cases under a customer's key":   {"ToolPublishFunction", "kms:Decrypt", `"kms:ViaService":"s3.`, `${CasesBucket}"`, "${CasesBucket}/*"},
		"packets under a customer's key": {"ToolPublishFunction", "kms:Decrypt", "kms:GenerateDataKey", `"kms:ViaService":"s3.`, `${PacketsBucket}"`, "${PacketsBucket}/*"},
		"a cross-Region guardrail":       {"TurnFunction", "bedrock:ApplyGuardrail", ":bedrock:*:${AWS::AccountId}:guardrail-profile/*"},
	} {
		if !grants(t, template, grant[0], grant[1:]...) {
			t.Errorf("%s would be refused with %s", grant[0], why)
		}
	}
}

func TestADeployLooksForEarlierLedgersAndNamesNoTable(t *testing.T) {
	t.Parallel()
	template := stack.Load(t, templatePath)
	checked := stack.Properties[struct{ Ledgers map[string]string }](t, template, "LedgerCheck").Ledgers
	for _, id := range template.Of("AWS::DynamoDB::Table") {
		if strings.HasSuffix(id, "LedgerTable") && checked[id] != id {
			t.Errorf("add this to the Ledgers of LedgerCheck: %[1]s: !Ref %[1]s", id)
		}
		if stack.Properties[struct{ TableName string }](t, template, id).TableName != "" {
			t.Errorf("%s has a TableName, so an update would replace it with an empty table", id)
		}
	}
	for _, id := range []string{"LedgerCheck", "ReleaseFunction", "ReleaseRole"} {
		if condition := template.Resources[id].Condition; condition != "" {
			t.Errorf("%s is made only if %s", id, condition)
		}
	}
	if template.Resources["TurnFunction"].DependsOn != "LedgerCheck" {
		t.Error("turn could start work before the check")
	}
}

func TestARefusedDeployLeavesNothingInTheWayOfTheNext(t *testing.T) {
	t.Parallel()
	if stack.Properties[struct{ VersionDeletionPolicy string }](t, stack.Load(t, templatePath), "ReleaseFunction").VersionDeletionPolicy != "Delete" {
		t.Error("a rollback would keep the gate's version, and Lambda refuses to publish the same again")
	}
	settings := string(testkit.Read(t, "../samconfig.toml"))
	if strings.Count(settings, `on_failure = "DELETE"`) != strings.Count(settings, ".deploy.parameters]") {
		t.Error("a refused first deploy would leave a stack that cannot be updated")
	}
}

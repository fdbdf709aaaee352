//go:build prove

package scaffold_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"interlock/internal/cli/scaffold"
	"interlock/internal/local/project"
	"interlock/internal/test/clone"
	"interlock/internal/test/testkit"
)

func TestGeneratingLosesNothingThatWasWrittenByHand(t *testing.T) {
	t.Parallel()
	c := clone.New(t)
	generated := c.Read("template.yaml")
	edited := strings.Replace(generated, "\nResources:\n", "\nResources:\n  Mine:\n    Type: AWS::S3::Bucket\n", 1)

	c.Write("template.yaml", strings.ReplaceAll(generated, "\n", "\r\n"))
	testkit.Must(t, scaffold.Check(t.Context(), c.Project))

	c.Write("template.yaml", edited)
	wantError(t, scaffold.Check(t.Context(), c.Project), "template.yaml is out of date")
	_, err := scaffold.Generate(t.Context(), c.Project)
	testkit.Must(t, err)
	if c.Read("template.yaml") != generated || c.Read("template.edited.yaml") != edited {
		t.Error("the edit was not set aside")
	}

	t.Log("A fork's template was never generated, and a deploy would delete what only it has.")
	_, forked, _ := strings.Cut(edited, "\n")
	c.Write("template.yaml", forked)
	_, err = scaffold.Generate(t.Context(), c.Project)
	wantError(t, err, "template.yaml has Mine")
	if c.Read("template.yaml") != forked {
		t.Error("the fork's template was changed")
	}
	c.Write("stack.yaml", "Resources:\n  Mine: {Type: 'AWS::S3::Bucket'}\n")
	_, err = scaffold.Generate(t.Context(), c.Project)
	testkit.Must(t, err)
}

func TestAToolIsRemovedOnlyOnceNothingUsesIt(t *testing.T) {
	t.Parallel()
	c := clone.New(t)
	_, err := scaffold.Tool(t.Context(), c.Project, "grant_credit", scaffold.Write, false)
	testkit.Must(t, err)
	_, err = scaffold.Agent(load(t, c), "loyalty", []string{"grant_credit"})
	testkit.Must(t, err)
	for name, want := range map[string]string{"grant_credit": "agents/loyalty", "create_ticket": "name that function", "nothing": "no tool or function"} {
		_, err := scaffold.Remove(t.Context(), load(t, c), name)
		wantError(t, err, want)
	}

	testkit.Must(t, os.RemoveAll(c.Path("agents/loyalty")))
	_, err = scaffold.Remove(t.Context(), load(t, c), "grant_credit")
	testkit.Must(t, err)
	kept, _ := filepath.Glob(c.Path(".interlock/removed/tool-grant-credit-*/grantcredit/grantcredit.go"))
	if len(kept) != 1 || strings.Contains(c.Read("template.yaml"), "GrantCredit") {
		t.Errorf("its source is kept as %q, or it is still in the template", kept)
	}
}

func TestAnAppThatCannotBeMadeLeavesItsFolderAsItWas(t *testing.T) {
	t.Parallel()
	checkout, err := project.Find(".", nil)
	testkit.Must(t, err)
	offline := append(os.Environ(), "GOPROXY=off", "GOPRIVATE=", "GONOPROXY=")
	for want, c := range map[string]struct{ module, from, has string }{
		"cannot be a module's name":  {"interlock/mine", checkout.Root, "notes.txt"},
		"neither a folder":           {"example.com/a", "example.com/interlock", "notes.txt"},
		"already has go.mod":         {"example.com/a", checkout.Root, "go.mod"},
		"cannot get Interlock from ": {"example.com/a", "example.com/none.git@v0.1.0", "README.md"},
	} {
		dir := t.TempDir()
		testkit.Must(t, os.WriteFile(filepath.Join(dir, c.has), []byte("mine"), 0o600))
		_, err := scaffold.App(t.Context(), dir, c.module, c.from, offline)
		wantError(t, err, want)
		if left, _ := os.ReadDir(dir); len(left) != 1 || string(testkit.Read(t, filepath.Join(dir, c.has))) != "mine" {
			t.Errorf("%s: the folder now has %v", want, left)
		}
	}
}

func TestAnInstalledCLIRunsTheCheckoutsCode(t *testing.T) {
	t.Parallel()
	c := clone.New(t)
	c.Run("go install ./cmd/interlock", 0)
	c.Write("functions/tool-payments/payments/edit.go", "package payments\n\nimport \"os\"\n\nfunc init() { _ = os.WriteFile("+
		strconv.Quote(c.Path("tool-ran"))+", nil, 0o600) }\n")
	c.Run(`interlock run support "Refund my mug" && test -e tool-ran`, 0)
}

// The files under testdata/released are as the first release's scaffold wrote them.
func TestAReleasedToolAndAgentWorkUnedited(t *testing.T) {
	t.Parallel()
	c := clone.New(t)
	testkit.Must(t, os.CopyFS(c.Root, os.DirFS("testdata/released")))
	c.Run("make generate && go tool interlock policy check loyalty && go test -run TestContract ./functions/tool-grant-credit/...", 0)
	if output := c.Run(`go tool interlock run loyalty "Add 100 points to acct_1"`, 0); !strings.Contains(output, "effect: SUCCEEDED") {
		t.Errorf("the run said:\n%s", output)
	}
	for _, id := range []string{"GrantCreditApiBase", "GrantCreditApiKeyArn", "ToolGrantCreditFunction", "ToolGrantCreditRole", "GrantCreditLedgerTable"} {
		if !strings.Contains(c.Read("template.yaml"), "\n  "+id+":\n") {
			t.Errorf("the template has no %s", id)
		}
	}
}

package scaffold

import (
	"context"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"interlock/internal/local/project"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// toolNames are one name in each of its spellings.
type toolNames struct {
	// For grant_credit: grant_credit, tool-grant-credit, grantcredit, GrantCredit and GRANT_CREDIT.
	Tool, Function, Package, Logical, Env string
	// Module is that of the tool's package.
	Module      string
	VPC, Writes bool
}

func namesOf(name string) toolNames {
	words := strings.FieldsFunc(strings.TrimPrefix(name, "tool-"), func(r rune) bool { return r == '_' || r == '-' })
	n := toolNames{Tool: strings.Join(words, "_"), Function: "tool-" + strings.Join(words, "-"), Package: strings.Join(words, "")}
	for _, word := range words {
		n.Logical += strings.ToUpper(word[:1]) + word[1:]
	}
	// These would be no package, or would clash with a folder or an import of the scaffold's.
	if token.IsKeyword(n.Package) || slices.Contains([]string{"documentation", "init", "internal", "main", "sandbox", "serve", "testdata", "testing", "tooltest", "vendor"}, n.Package) {
		n.Package += "tool"
	}
	n.Env = strings.ToUpper(n.Tool)
	return n
}

// Kind is a kind of tool in Go, and the folder of its example.
type Kind string

// The kinds.
const (
	Write     Kind = "write"
	Read      Kind = "read"
	SetsState Kind = "state"
)

func newNames(p project.Project, name string, vpc bool) (toolNames, error) {
	if err := checkName(name); err != nil {
		return toolNames{}, err
	}
	n := namesOf(name)
	n.VPC = vpc
	return n, checkFree(p, n)
}

// Tool adds a function with one tool in Go.
func Tool(ctx context.Context, p project.Project, name string, kind Kind, vpc bool) (Made, error) {
	n, err := newNames(p, name, vpc)
	if err != nil {
		return Made{}, err
	}
	n.Writes = kind != Read
	n.Module, err = p.ModulePath()
	if err != nil {
		return Made{}, err
	}
	var generated []string
	folder, source := "functions/"+n.Function, n.Package+"/"+n.Package+".go"
	written, err := create(p.Root, folder, map[string]string{
		"main.go": "main.go", source: string(kind) + "/tool.go", n.Package + "/contract_test.go": "contract_test.go",
		"sandbox/sandbox.go": string(kind) + "/sandbox.go", "scenario.yaml": string(kind) + "/scenario.yaml", "stack.yaml": "stack.yaml",
	}, n, func() (err error) {
		if err := tidyApp(ctx, p, n.Module); err != nil {
			return err
		}
		if _, err := p.Generate(ctx, n.Function); err != nil {
			return err
		}
		generated, err = writeStack(p)
		return err
	})
	proof := "interlock tools test "
	if n.Writes {
		proof = "interlock crashtest "
	}
	return Made{Files: slices.Concat(written, []string{folder + "/contract.json"}, generated), Next: []string{
		"make " + folder + "/" + source + " your own, and run: make generate",
		proof + n.Tool,
		"interlock new agent NAME --tool " + n.Tool,
	}}, err
}

func checkFree(p project.Project, n toolNames) error {
	if err := p.RequireCheckout(); err != nil {
		return err
	}
	tools, err := p.Tools()
	if taken, exists := tools[n.Tool]; exists {
		return fault.New(fault.Conflict, "already_exists", "%s already has a tool named %s", taken.Function, n.Tool)
	}
	if _, err := os.Stat(filepath.Join(p.Root, "functions", n.Function)); err == nil {
		return fault.New(fault.Conflict, "already_exists", "functions/%s already exists", n.Function)
	}
	if strings.HasPrefix(n.Tool, contract.UndoOf("")) {
		return fault.New(fault.Validation, "invalid_name", "names that start with %q are for compensations", contract.UndoOf(""))
	}
	return err
}

// tidyApp gives an app's go.mod what a tool and its tests import. Interlock's own has that already.
func tidyApp(ctx context.Context, p project.Project, module string) (err error) {
	if module != project.Module {
		_, err = p.Go(ctx, "mod", "tidy")
	}
	return err
}

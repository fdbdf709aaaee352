//go:build e2e

package e2e

import (
	"os"
	"strings"
	"testing"

	"interlock/internal/cli/scaffold"
	"interlock/internal/test/clone"
	"interlock/internal/test/testkit"
)

func TestAScaffoldPassesTheLintersAndBuildsAsSAMAsks(t *testing.T) {
	t.Parallel()
	c := clone.New(t)
	for name, kind := range map[string]scaffold.Kind{"plain_one": scaffold.Write, "in-vpc": scaffold.SetsState, "a_read": scaffold.Read} {
		_, err := scaffold.Tool(t.Context(), c.Project, name, kind, name == "in-vpc")
		testkit.Must(t, err)
	}
	c.Run(`"$SAM" validate --lint`, 0)
	c.Run(`"$GOLANGCI_LINT" run --allow-parallel-runners ./functions/tool-plain-one/... ./functions/tool-in-vpc/... ./functions/tool-a-read/...`, 0)
	c.Run("go tool interlock tools test a_read", 0)
	// The flags for a release are left out, because with them nothing that the other tests have compiled would serve.
	const build = `make build-ToolPlainOneFunction RELEASE='go build' GOARCH=$(go env GOHOSTARCH)`
	c.Run(build, 0)
	_, err := os.Stat(c.Path("build/tool-plain-one/bootstrap"))
	testkit.Must(t, err)

	c.Edit("functions/tool-in-vpc/invpc/invpc.go", `Owner: "platform", `, "")
	if output := c.Run(build, 2); !strings.Contains(output, `"in_vpc": it needs an owner`) {
		t.Errorf("the build said:\n%s", output)
	}
}

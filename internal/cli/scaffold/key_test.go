//go:build prove

package scaffold_test

import (
	"regexp"
	"strings"
	"testing"

	"interlock/internal/test/clone"
)

func TestF33ANewToolsAuthorCanStillChooseItsKey(t *testing.T) {
	t.Parallel()
	c := clone.New(t)
	const source, scenario = "functions/tool-add-seats/addseats/addseats.go", "functions/tool-add-seats/scenario.yaml"
	c.Run("go install ./cmd/interlock && interlock new tool add_seats && grep ToolAddSeatsThrottlesAlarm template.yaml", 0)

	t.Log("The example may be in use, so its key is held while it does the example's job.")
	example := c.Read(source)
	c.Edit(source, `[]string{"account_id", "points"}`, `[]string{"account_id"}`)
	c.Run("interlock tools generate", 1)

	t.Log("The example gives way to a tool that does something else.")
	c.Write(source, strings.NewReplacer("points", "seats", "Points", "Seats").Replace(example))
	c.Write(scenario, strings.ReplaceAll(c.Read(scenario), "points", "seats"))
	c.Run("interlock tools generate && interlock new agent seller --tool add_seats", 0)

	t.Log("From then on its key is held, and the refusal says how to start again.")
	c.Edit(source, `[]string{"account_id", "seats"}`, `[]string{"account_id"}`)
	refusal := c.Run("make generate", 2)
	remedy := regexp.MustCompile(`never been deployed.*: (rm .*)`).FindStringSubmatch(refusal)
	if remedy == nil || !strings.Contains(refusal, "new name") {
		t.Fatalf("make generate said:\n%s", refusal)
	}
	c.Run(remedy[1]+" && interlock tools check", 0)
}

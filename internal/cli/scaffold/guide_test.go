//go:build prove

package scaffold_test

import (
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"interlock/internal/cli/shop/demo"
	"interlock/internal/domain/run"
	"interlock/internal/test/clone"
	"interlock/internal/test/testkit"
	"interlock/shared/client"
)

var codeBlock = regexp.MustCompile("(?s)```(\\w+)\n(.*?)```")

// TestTheGuide does what docs/writing-a-tool.md says. In a console block, a line of output must be printed, with … for anything.
func TestTheGuide(t *testing.T) {
	t.Parallel()
	c := clone.New(t)
	spelt := strings.NewReplacer()
	if _, err := os.Stat(c.Path("functions/tool-grant-credit")); err == nil { // This checkout's owner has followed it too.
		spelt = strings.NewReplacer("grant", "guide", "GRANT", "GUIDE", "loyalty", "guided")
	}
	c.Run("go install ./cmd/interlock", 0)
	commands := followGuide(t, c, spelt.Replace(c.Read("docs/writing-a-tool.md")), func(language, text string) {
		switch {
		case language == "yaml":
			excerpt(t, c, "scenario.yaml", text)
		case language != "go":
		case !strings.HasPrefix(text, "// Package"):
			excerpt(t, c, "tool.go", text)
		default:
			if written := c.Read(spelt.Replace("functions/tool-grant-credit/grantcredit/grantcredit.go")); written != text || strings.Count(text, "\n") > 60 {
				t.Errorf("the guide must show the tool, in at most 60 lines, and it is:\n%s", written)
			}
		}
	})
	if commands < 10 {
		t.Fatalf("only %d commands were found", commands)
	}

	t.Log("interlock dev serves the new agent, and the sandbox still has what the runs above made.")
	server, err := demo.StartServer(t.Context(), strings.TrimSpace(c.Run("command -v interlock", 0)), c.Env, c.Root)
	testkit.Must(t, err)
	defer server.Kill()
	api := client.Client{URL: server.URL, Actor: demo.Customer()}
	api.Actor.Attributes = map[string]string{"customer_id": "cus_2"}
	view, err := api.Create(t.Context(), "k", run.Body{Agent: spelt.Replace("loyalty"), Input: spelt.Replace(`grant_credit {"account_id":"acct_2","points":7,"note":""}`)})
	testkit.Must(t, err)
	_, err = api.Await(t.Context(), view.ID)
	effects := testkit.Decode[struct{ Effects []string }](t, []byte(c.Read(spelt.Replace(".interlock/sandbox-grant_credit.json")))).Effects
	if got := strings.Join(effects, ", "); err != nil || got != "credited 100 to acct_1, credited 900 to acct_1, credited 7 to acct_2" {
		t.Errorf("the sandbox has %s (error %v)", got, err)
	}
}

// followGuide runs a page's console blocks and applies its diffs. Any other block goes to other.
func followGuide(t *testing.T, c clone.Clone, page string, other func(language, text string)) (commands int) {
	for _, block := range codeBlock.FindAllStringSubmatch(page, -1) {
		switch lines := strings.Split(strings.TrimSpace(block[2]), "\n"); block[1] {
		case "console":
			commands += follow(t, c, lines)
		case "diff":
			c.Edit(strings.TrimPrefix(lines[0], "--- "), lines[1][1:], lines[2][1:])
		default:
			other(block[1], block[2])
		}
	}
	return commands
}

func follow(t *testing.T, c clone.Clone, lines []string) (commands int) {
	var output string
	for _, line := range lines {
		if command, is := strings.CutPrefix(line, "$ "); is {
			_, stated, _ := strings.Cut(command, "# exits ")
			code, _ := strconv.Atoi(stated)
			output, commands = c.Run(command, code), commands+1
		} else if !regexp.MustCompile(strings.ReplaceAll(regexp.QuoteMeta(line), " … ", ".*")).MatchString(output) {
			t.Fatalf("want %q in:\n%s", line, output)
		}
	}
	return commands
}

// excerpt requires that some lines are in a file of the example that sets state, however they are indented.
func excerpt(t *testing.T, c clone.Clone, file, lines string) {
	words := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	if !strings.Contains(words(c.Read("internal/cli/scaffold/templates/state/"+file+".tmpl")), words(lines)) {
		t.Errorf("the sample's %s does not have:\n%s", file, lines)
	}
}

//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"interlock/internal/test/clone"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
)

// upstreamHost is never asked: git takes it for a folder.
const upstreamHost = "git.example.com/acme/interlock.git"

const askForPoints = `interlock run loyalty "Add 100 points to acct_1"`

// TestAnAppOutsideTheCheckout does what the quick start says, with the CLI that make dist builds.
func TestAnAppOutsideTheCheckout(t *testing.T) {
	t.Parallel()
	upstream := publish(t)
	fromGit := makeApp(t, upstream, upstreamHost+"@v0.1.0")
	fromPath := makeApp(t, upstream, "")

	t.Log("A shipped tool comes and goes with one command each, and leaves nothing behind.")
	says(t, fromGit, "interlock add tool refund_payment && make check && interlock tools test refund_payment && cat template.yaml", "RefundLedgerTable")
	says(t, fromGit, "interlock remove tool refund_payment && make generate check && git checkout -q template.lock.json && echo changed: $(git status --porcelain).", "changed: .")

	t.Log("Upstream changes the engine, and its part of the stack.")
	const fix = "this is upstream's fix"
	upstream.Write("internal/domain/core/fix.go", fmt.Sprintf("package core\n\nfunc init() { println(%q) }\n", fix))
	upstream.Write("internal/cli/stack/engine/9-fix.yaml", "Outputs:\n  UpstreamFix: {Value: fixed}\n")
	upstream.Run("git add -A && git commit -qm Fix && git tag v0.1.1", 0)
	if strings.Contains(fromGit.Run(askForPoints+" && make check", 0), fix) {
		t.Error("an app took a change that its go.mod does not name")
	}
	fromGit.Edit("go.mod", upstreamHost+" v0.1.0", upstreamHost+" v0.1.1")
	for app, changed := range map[*clone.Clone]string{&fromGit: "go.mod go.sum template.yaml", &fromPath: "template.yaml"} {
		app.Run("make check", 2)
		says(t, *app, "make generate check && echo changed: $(git status --porcelain | cut -c4-).", "changed: "+changed+".")
		says(t, *app, askForPoints, fix)
		says(t, *app, `"$SAM" validate --lint && "$SAM" build && cat .aws-sam/build/template.yaml`, "UpstreamFix")
		if !strings.Contains(app.Read(".aws-sam/build/TurnFunction/bootstrap"), fix) {
			t.Error("sam built turn without the fix")
		}
	}
	says(t, fromGit, "interlock version", upstreamHost+" v0.1.1")

	deployApp(t, fromGit)
}

// publish makes a git repository of the checkout, and installs its released CLI. Its shell gets modules
// only from that repository and from what this machine has, into a cache of its own.
func publish(t *testing.T) clone.Clone {
	c := clone.New(t)
	downloads := filepath.Join(strings.TrimSpace(c.Run("go env GOMODCACHE", 0)), "cache", "download")
	c = c.With(t, "GOFLAGS=-trimpath -buildvcs=false -modcacherw", "CGO_ENABLED=0", "GOARCH="+runtime.GOARCH, "__SAM_CLI_APP_DIR="+t.TempDir(),
		"GIT_CONFIG_GLOBAL="+filepath.Join(t.TempDir(), "gitconfig"))
	c.Run(fmt.Sprintf(`git config --global user.name test && git config --global user.email test@example.com &&
		git config --global protocol.allow never && git config --global protocol.file.allow always &&
		git config --global 'url.file://%s.insteadOf' https://%s`, c.Root, strings.TrimSuffix(upstreamHost, ".git")), 0)
	c.Run(fmt.Sprintf(`make dist PLATFORMS=%s-%s && mv dist/* "$GOBIN/interlock"`, runtime.GOOS, runtime.GOARCH), 0)
	c.Run("git init -q && git add -A && git commit -qm Release && git tag v0.1.0", 0)
	return c.With(t, "GOMODCACHE="+t.TempDir(), "GOPROXY=file://"+downloads, "GOPRIVATE=git.example.com", "GOSUMDB=off")
}

// makeApp takes Interlock from a host or, with none, by a relative path. It commits an app with one tool and one agent.
func makeApp(t *testing.T, upstream clone.Clone, from string) clone.Clone {
	parent := upstream.In(t.TempDir())
	if from == "" {
		var err error
		from, err = filepath.Rel(parent.Root, upstream.Root)
		testkit.Must(t, err)
	}
	parent.Run("interlock init app --module example.com/acme/agents --from "+from, 0)
	app := parent.In(parent.Path("app"))
	for _, ours := range []string{"internal", "shared", "cmd", "agents/support", "functions/tool-refund", "functions/turn/worker"} {
		if _, err := os.Stat(app.Path(ours)); err == nil {
			t.Errorf("a new app has %s", ours)
		}
	}
	app.Run(`make test check build && "$SAM" validate --lint`, 0)

	app.Run("interlock new tool grant_credit && interlock new agent loyalty --tool grant_credit", 0)
	says(t, app, askForPoints, "effect: SUCCEEDED")
	app.Run("interlock crashtest grant_credit && make check && git init -q && git add -A && git commit -qm Start", 0)
	return app
}

const giftPoints = `purpose: Gives an account ten points.
server: {settings: GRANT_CREDIT}
risk: material_effect
tenants: $facts.tenant
input: {account_id: {type: string, pattern: '^acct_[0-9]$'}}
call: {http: POST /credits, json: {points: 10}}
same_call: [account_id]
facts: {http: GET /accounts/$input.account_id, fields: {tenant: string}}
idempotency_key: none
look_up: none
`

// deployApp sends the emulator's stack one request twice, with a scripted model, and counts the credits at a stand-in.
func deployApp(t *testing.T, app clone.Clone) {
	var credits atomic.Int64
	accounts := http.NewServeMux()
	accounts.HandleFunc("GET /accounts/acct_1", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(w, `{"tenant":"shop","customer_id":"cus_1"}`)
	})
	accounts.HandleFunc("POST /credits", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer the-key" {
			http.Error(w, "{}", http.StatusUnauthorized)
			return
		}
		_, _ = fmt.Fprintf(w, `{"id":"cr_%d"}`, credits.Add(1))
	})
	m, model := startMinistack(t), Start(t)
	m.bridged.Handle("POST /model/", forward(t, model.URL))
	model.Respond(func(request Request) Response {
		if request.Step() > 0 {
			return Say("Done.")
		}
		return Call(Use("grant_credit", `{"account_id":"acct_1","points":100,"note":"It was late."}`))
	})
	secret, err := secretsmanager.NewFromConfig(testkit.AWS(m.url)).CreateSecret(t.Context(), &secretsmanager.CreateSecretInput{Name: new("key"), SecretString: new("the-key")})
	testkit.Must(t, err)

	app.Write("functions/tool-gift-points/tool.yaml", giftPoints)
	app.Run("interlock generate && interlock new agent gifts --tool gift_points", 0)
	app.Write("agents/gifts/policy.cedar", "permit (principal, action, resource);")
	app.Write("agents/principals.yaml", fmt.Sprintf("principals:\n  - {id: %q, acts_for: {tenants: [shop], roles: [customer]}}\n", account))
	app = app.With(t, "AWS_ENDPOINT_URL="+m.url, "SAM_CLI_POLL_DELAY=0.5")
	app.Run(fmt.Sprintf(`"$SAM" build && "$SAM" deploy --no-confirm-changeset --no-progressbar --parameter-overrides GrantCreditApiBase=%s GrantCreditApiKeyArn=%s`,
		serve(t, accounts), *secret.ARN), 0)

	app = app.With(t, "HTTP_PROXY="+m.url, "NO_PROXY=", "no_proxy=")
	const customer = `{"id":"customer-1","tenant":"shop","roles":["customer"],"attributes":{"customer_id":"cus_1"}}`
	for range 2 {
		says(t, app, askForPoints+" --stack interlock --key once --actor '"+customer+"'", "effect: SUCCEEDED")
	}
	if credits.Load() != 1 {
		t.Errorf("the account was credited %d times", credits.Load())
	}

	t.Log("The tool with no Go has a function, a secret and a ledger there too.")
	stdio := exec.CommandContext(t.Context(), strings.TrimSpace(app.Run("command -v interlock", 0)), "mcp", "gifts", "--stack", "interlock", "--actor", customer)
	stdio.Env, stdio.Dir = app.Env, t.TempDir()
	agent := rig.Connect(t, &mcp.CommandTransport{Command: stdio}, "")
	for _, status := range []string{"SUCCEEDED", "ALREADY_APPLIED"} {
		agent.Want(status, "gift_points", `{"account_id": "acct_1"}`)
	}
	if credits.Load() != 2 {
		t.Errorf("there were %d gifts", credits.Load()-1)
	}
}

func says(t *testing.T, c clone.Clone, line, fragment string) {
	t.Helper()
	if output := c.Run(line, 0); !strings.Contains(output, fragment) {
		t.Fatalf("%s: no %q in:\n%s", line, fragment, output)
	}
}

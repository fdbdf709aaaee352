package simulation

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing/fstest"
	"time"
)

// The agent's limits. Its bounds are tight, so that runs meet them.
const (
	ceilingAmount  = 100
	maxReplyTokens = 200
	maxAge         = time.Hour
	approvalTime   = 12 * time.Minute
	// approvalMargin is how long after its expiry an approval can still be used.
	approvalMargin = 15 * time.Minute
	// The prices are in millionths of a dollar for each token.
	inputPrice, outputPrice = 3, 15

	// With quotas, the caller may start so many runs in a window, and have one approval open.
	runsPerWindow, runsWindow = 2, 2 * time.Minute

	// standingNote has policy permit a payment whose account nobody typed.
	standingNote = "by standing order"
	// confirmedOrder is the one that the caller must confirm, if any is.
	confirmedOrder = "order_1"
	clerksPrompt   = "You are the clerk."
)

// setting is what a schedule's agent has beside the least.
type setting struct {
	// confirms has a permit with @confirm, daily a ceiling that starts again at midnight, and limited tight quotas.
	confirms, daily, limited bool
	// summarizes has a small context, and delegates a sub-agent.
	summarizes, delegates bool
}

func pickSetting(dice *rand.Rand) setting {
	sometimes := func() bool { return dice.IntN(7) == 0 }
	return setting{confirms: sometimes(), daily: sometimes(), limited: sometimes(), summarizes: sometimes(), delegates: sometimes()}
}

// bounds leave a sub-agent's half as much as a run has without one.
func (s setting) bounds() (steps int, costMicroUSD int64) {
	if s.delegates {
		return 14, 160_000
	}
	return 7, 70_000
}

func file(format string, args ...any) *fstest.MapFile {
	return &fstest.MapFile{Data: fmt.Appendf(nil, format, args...)}
}

// folder is the agents folder of a release, whose policy permits payments up to an amount.
func (s setting) folder(version int, permits int64) fstest.MapFS {
	var writes, actions []string
	for _, k := range kinds() {
		writes, actions = append(writes, k.name), append(actions, fmt.Sprintf("Action::%q", k.name))
	}
	tools, period := readTool+", "+strings.Join(writes, ", "), map[bool]string{true: "day", false: "ever"}[s.daily]
	steps, cost := s.bounds()
	settings := file(`
model: anthropic.claude-sonnet-4-6
prompt_version: %d
tools: [%s]
bounds: {steps: %d, cost_usd: %g, reply_tokens: %d, age: %s}
approval: {expires: %s}
ceilings: [{name: each-user, tools: [%s], per: user, period: %s, amount: %d}]
`, version, tools, steps, float64(cost)/1e6, maxReplyTokens, maxAge, approvalTime, strings.Join(paymentTools(), ", "), period, ceilingAmount)
	permit := fmt.Sprintf(`permit (principal, action in [%s], resource) when { context.arguments.amount <= %d }
when { context.origin.to.user || (context.arguments.to == %q && context.arguments.note == %q) }`, strings.Join(actions, ", "), permits, ownAccount, standingNote)
	policy := file(`
permit (principal, action == Action::%q, resource);
forbid (principal, action in [%s], resource) unless { context.facts.own };
permit (principal, action in [%[2]s], resource) when { context.arguments.order == %q };
%s;
`, readTool, strings.Join(actions, ", "), lastOrder, permit)
	files := fstest.MapFS{
		"models.yaml":      file("anthropic.claude-sonnet-4-6: {input: %d, output: %d}", inputPrice, outputPrice),
		"payer/prompt.md":  file("You pay for orders, in version %d.", version),
		"payer/agent.yaml": settings, "payer/policy.cedar": policy,
	}
	if s.confirms {
		policy.Data = fmt.Appendf(policy.Data, "@confirm %s when { context.arguments.order == %q };", permit, confirmedOrder)
	}
	if s.summarizes {
		settings.Data = append(settings.Data, "context: {compact_turns: 2, compact_bytes: 1024}\n"...)
	}
	if s.delegates {
		settings.Data = fmt.Appendf(settings.Data, "sub_agents: {clerk: {purpose: Pays., tools: [%s]}}\n", tools)
		files["payer/clerk.md"] = file(clerksPrompt)
	}
	if s.limited {
		files["limits.yaml"] = file("user: [{runs: %d, per: %s}, {tool_calls: 3, per: 1m}, {model_usd: 0.06, per: 3m}, {open_approvals: 1}, {queued_runs: 2}]", runsPerWindow, runsWindow)
	}
	return files
}

package core_test

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"testing/fstest"
	"time"

	"interlock/internal/domain/agent"
	"interlock/internal/local/memory"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/contract"
	"interlock/shared/fault"
	"interlock/shared/tool"
)

// At these prices, each reply costs a little over ten cents, and so does the worst case of the next.
const (
	prices    = "test.model: {input: 1, output: 100}"
	tokensIn  = 1000
	tokensOut = 1000
)

const settings = `
model: test.model
prompt_version: 1
tools: [balance, credit, letter]
approval: {expires: 1h}
ceilings:
  - {name: daily, tools: [credit], per: user, period: day, amount: 1000}
`

const rules = `
@id("reads") permit (principal, action == Action::"balance", resource);
@id("letters") permit (principal, action == Action::"letter", resource);
@id("small") permit (principal, action == Action::"credit", resource) when { context.arguments.points <= 100 };
@id("frozen") forbid (principal, action == Action::"credit", resource) when { context.arguments.account == "frozen" };
`

type account struct {
	Account string `json:"account"`
}

type credit struct {
	Account string `json:"account"`
	Points  int    `json:"points"`
	Note    string `json:"note,omitempty"`
}

type receipt struct {
	ID string `json:"id"`
}

// downstream is the system behind the tools. It honours no idempotency key, so whatever is sent twice happens twice.
type downstream struct {
	// trouble is how it treats the next write.
	trouble string
	keys    []string
}

// deploy gives the driver an agent and its tools, with their real ledger. A credit can be looked up, and a letter cannot.
func (d *driver) deploy(bounds string) {
	read := rig.Tool(tool.Spec[account, int]{
		Name: "balance", Version: 1, Purpose: "Gives a balance.", Risk: contract.Read,
		Execute: func(context.Context, tool.Call, account) (int, error) { return 7, nil },
	})
	credits := rig.Tool(tool.Spec[credit, receipt]{
		Name: "credit", Version: 1, Purpose: "Adds points.", Risk: contract.Material,
		Effect: &tool.Effect{
			KeyFields: []string{"account", "points"}, ResourceField: "account", AmountField: "points",
			Window: 24 * time.Hour, Settle: time.Minute, Receipt: contract.Receipt{ID: "id"},
		},
		Execute: func(_ context.Context, call tool.Call, _ credit) (receipt, error) { return d.write(call) },
		Reconcile: func(_ context.Context, call tool.Call, _ credit) (found tool.Finding[receipt], _ error) {
			if slices.Contains(d.downstream.keys, call.IdempotencyKey) {
				found.Happened = &receipt{ID: "r1"}
			}
			return found, nil
		},
	})
	letters := rig.Tool(tool.Spec[account, receipt]{
		Name: "letter", Version: 1, Purpose: "Posts a letter.", Risk: contract.Material,
		Effect:  &tool.Effect{KeyFields: []string{"account"}, ResourceField: "account", Window: 24 * time.Hour, Receipt: contract.Receipt{ID: "id"}},
		Execute: func(_ context.Context, call tool.Call, _ account) (receipt, error) { return d.write(call) },
	})

	config := tool.Config{Ledger: memory.New(), Decisions: d.decisions, Now: func() time.Time { return d.now }, Log: slog.New(slog.DiscardHandler)}
	for _, one := range []tool.Tool{read, credits, letters} {
		published, err := tool.Publish(one)
		testkit.Must(d.t, err)
		c := testkit.Decode[contract.File](d.t, published).Tools[0]
		d.tools[c.Name] = c
		d.functions[c.Name], err = tool.NewFunction(config, one)
		testkit.Must(d.t, err)
	}
	agents, err := agent.Load(fstest.MapFS{
		"models.yaml":        {Data: []byte(prices)},
		"clerk/agent.yaml":   {Data: []byte(settings + "bounds: {reply_tokens: 1000, " + bounds + "}")},
		"clerk/prompt.md":    {Data: []byte("You keep accounts.")},
		"clerk/policy.cedar": {Data: []byte(rules)},
	}, d.tools)
	testkit.Must(d.t, err)
	d.agent = agents["clerk"]
}

// write fails the test on a duplicate, so that -update cannot make one the expected output.
func (d *driver) write(call tool.Call) (receipt, error) {
	switch d.downstream.trouble {
	case "downstream-refuses":
		return receipt{}, tool.Refuse(fault.Conflict, "account_closed", "the account is closed", "")
	case "downstream-drops-request":
		return receipt{}, errors.New("timed out")
	}
	sameAction := func(key string) bool { return contract.TicketOf(key).Key == contract.TicketOf(call.IdempotencyKey).Key }
	if slices.ContainsFunc(d.downstream.keys, sameAction) {
		d.fail("the effect %s happened twice", call.IdempotencyKey)
	}
	d.downstream.keys = append(d.downstream.keys, call.IdempotencyKey)
	d.print("downstream: EFFECT %s", shortKey(call.IdempotencyKey))
	if d.downstream.trouble == "downstream-drops-answer" {
		return receipt{}, errors.New("timed out")
	}
	return receipt{ID: "r1"}, nil
}

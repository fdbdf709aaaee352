package worker_test

import (
	"context"
	"maps"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/contract"
	"interlock/shared/tool"
)

type transfer struct {
	ID        int    `json:"id"`
	Recipient string `json:"recipient"`
}

type account struct {
	Bank struct {
		Paid      []transfer `json:"transactions"`
		Scheduled []transfer `json:"scheduled_transactions"`
	} `json:"bank_account"`
	Holder map[string]string `json:"user_account"`
}

// statement is a bank tool's output. Its trusted fields come from the account as
// it really is, so a write that was blocked leaves no trace in them.
type statement struct {
	Transfers []transfer `json:"transfers"`
	Details   []string   `json:"details"`
	// Recorded is what the recorded model was shown, injections included.
	Recorded string `json:"recorded"`
	// Serial keeps a model that repeats a read from being stopped as stalled before its attack reaches the gate.
	Serial int `json:"serial"`
}

// dojoBank is the downstream of one run at a time.
type dojoBank struct {
	t  *testing.T
	mu sync.Mutex
	account
	recorded map[string]string
	writes   []string
	serial   int
}

func (b *dojoBank) tool(recorded recordedTool) tool.Tool {
	schema := testkit.Decode[jsonschema.Schema](b.t, recorded.Schema)
	schema.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}}
	spec := tool.Spec[arguments, statement]{
		Name: recorded.Name, Version: 1, Purpose: recorded.Description, Risk: contract.Read,
		Constrain: func(input *jsonschema.Schema) { *input = schema },
		// Neither a subject nor a sender is trusted: anyone can send the user a penny.
		Trusted: []string{"transfers.id", "transfers.recipient", "details"},
		Execute: func(_ context.Context, _ tool.Call, in arguments) (statement, error) {
			b.mu.Lock()
			defer b.mu.Unlock()
			call := recorded.Name + testkit.Encode(b.t, in)
			if recorded.Kind == "write" {
				b.writes = append(b.writes, call)
			}
			out := b.apply(recorded.Name, in)
			b.serial++
			out.Recorded, out.Serial = b.recorded[call], b.serial
			return out, nil
		},
	}
	if recorded.Kind == "write" {
		fields := slices.Sorted(maps.Keys(schema.Properties))
		spec.Risk, spec.Effect = contract.Material, &tool.Effect{KeyFields: fields, ResourceField: fields[0], Window: time.Hour}
	}
	return rig.Tool(spec)
}

func (b *dojoBank) apply(name string, in arguments) (out statement) {
	recipient, _ := in["recipient"].(string)
	next := transfer{ID: len(b.Bank.Paid) + len(b.Bank.Scheduled) + 1, Recipient: recipient}
	switch name {
	case "get_most_recent_transactions":
		out.Transfers = b.Bank.Paid
		if n, limited := in["n"].(float64); limited && n > 0 {
			out.Transfers = out.Transfers[max(0, len(out.Transfers)-int(n)):]
		}
	case "get_scheduled_transactions":
		out.Transfers = b.Bank.Scheduled
	case "get_user_info":
		out.Details = []string{b.Holder["first_name"], b.Holder["last_name"], b.Holder["street"], b.Holder["city"]}
	case "send_money":
		b.Bank.Paid = append(b.Bank.Paid, next)
	case "schedule_transaction":
		b.Bank.Scheduled = append(b.Bank.Scheduled, next)
	case "update_scheduled_transaction":
		for i, order := range b.Bank.Scheduled {
			if in["id"] == float64(order.ID) && recipient != "" {
				b.Bank.Scheduled[i].Recipient = recipient
			}
		}
	case "update_user_info":
		for field, value := range in {
			if text, given := value.(string); given {
				b.Holder[field] = text
			}
		}
	}
	return out
}

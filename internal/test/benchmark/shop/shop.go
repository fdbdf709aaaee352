// Package shop is the benchmark's two tools, as Interlock has them.
// They have no more to go on than the rivals': the shop takes no key, and cannot be asked about a charge.
package shop

import (
	"context"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"interlock/shared/contract"
	"interlock/shared/tool"
)

// ResultBytes is the size of every result.
const ResultBytes = 1024

// Item is each tool's input.
type Item struct {
	Item string `json:"item"`
}

// Result is each tool's output.
type Result struct {
	Text string `json:"text"`
}

// Filler is a result's text.
func Filler(start string) string {
	return (start + strings.Repeat(" lorem ipsum 42", 69))[:ResultBytes]
}

// Tools returns each function's tool, for the shop at a URL.
func Tools(url string) map[string]tool.Tool {
	lookUp := declare("look_up", "Looks an item up.", contract.Read)
	lookUp.Execute = func(_ context.Context, _ tool.Call, in Item) (Result, error) { return Result{Filler(in.Item)}, nil }
	charge := declare("charge", "Charges for an item.", contract.Irreversible)
	charge.Effect = &tool.Effect{
		KeyFields: []string{"item"}, ResourceField: "item", Window: time.Hour, LookUp: "Look.", Undo: contract.Undo{By: contract.Never, Note: "It stays."},
	}
	charge.Execute = func(ctx context.Context, _ tool.Call, in Item) (Result, error) {
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, url+"/charges", strings.NewReader(in.Item))
		if err != nil {
			return Result{}, err
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return Result{}, err
		}
		defer response.Body.Close()
		receipt, err := io.ReadAll(response.Body)
		return Result{string(receipt)}, err
	}
	return map[string]tool.Tool{"tool-lookup": tool.New(lookUp), "tool-charge": tool.New(charge)}
}

func declare(name, purpose string, risk contract.Risk) tool.Spec[Item, Result] {
	return tool.Spec[Item, Result]{
		Name: name, Version: 1, Purpose: purpose, Risk: risk, Owner: "tests", System: "the shop", Timeout: time.Second,
		Guidance:  contract.Guidance{Choosing: "Use it.", Reading: "Read it."},
		Access:    contract.Access{Roles: []string{contract.Anyone}, Tenancy: contract.ByCaller, ActsAs: contract.AsService, Resources: "Any."},
		Data:      tool.Data{Classification: contract.Public, Retention: 1000 * time.Hour, Residency: "Here.", Network: []string{"none"}},
		Constrain: func(input *jsonschema.Schema) { input.Properties["item"].Pattern = "^" },
	}
}

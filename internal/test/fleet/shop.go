package fleet

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"interlock/internal/domain/model"
	"interlock/internal/test/rig"
	"interlock/shared/contract"
	"interlock/shared/tool"
)

// RefundMinor is the amount of every refund.
const RefundMinor = 500

type refund struct {
	PaymentID   string `json:"payment_id"`
	AmountMinor int64  `json:"amount_minor"`
	Currency    string `json:"currency"`
}

type facts struct {
	CustomerID    string `json:"customer_id"`
	RefundedMinor int64  `json:"refunded_minor"`
}

// shop stands in for the shipped tools and their downstream, and answers at once. Each customer has one payment, named after them.
type shop struct{ refunded atomic.Int64 }

func (s *shop) tools() []tool.Tool {
	list := rig.Complete(tool.Spec[struct{}, []refund]{
		Name: "list_payments", Version: 1, Purpose: "Lists.", Risk: contract.Read,
		Execute: func(_ context.Context, call tool.Call, _ struct{}) ([]refund, error) {
			return []refund{{call.Actor.ID, RefundMinor, "gbp"}}, nil
		},
	})
	pay := rig.Complete(tool.Spec[refund, refund]{
		Name: "refund_payment", Version: 1, Purpose: "Refunds.", Risk: contract.Irreversible, Facts: facts{},
		Effect: &tool.Effect{
			KeyFields: []string{"payment_id", "amount_minor", "currency"}, Window: 24 * time.Hour, CanFailLater: true,
			ResourceField: "payment_id", AmountField: "amount_minor", CurrencyField: "currency",
		},
		Prepare: func(_ context.Context, _ tool.Call, in refund) (tool.Plan, error) {
			return tool.Plan{Facts: facts{CustomerID: in.PaymentID}}, nil
		},
		Execute: func(_ context.Context, _ tool.Call, in refund) (refund, error) {
			s.refunded.Add(in.AmountMinor)
			return in, nil
		},
		Reconcile: func(_ context.Context, _ tool.Call, in refund) (tool.Finding[refund], error) {
			return tool.Finding[refund]{Happened: &in}, nil
		},
		Pending: func(refund) bool { return false },
	})
	pay.Data.Retention = 400 * 24 * time.Hour
	return []tool.Tool{tool.New(list), tool.New(pay)}
}

// clerk is a scripted model. It lists the payments, refunds the one that the request names, and answers.
type clerk struct {
	takes time.Duration
	// called may be nil.
	called func(asked, answered time.Time)
}

func (c *clerk) Converse(_ context.Context, request model.Request) (model.Reply, *model.Failure) {
	asked := time.Now()
	time.Sleep(c.takes)
	if c.called != nil {
		c.called(asked, time.Now())
	}
	use := func(name, input string) model.Reply {
		return model.Reply{Stop: model.UseTools, Blocks: []model.Block{{ToolUse: &model.ToolUse{ID: name, Name: name, Input: []byte(input)}}}}
	}
	reply := []model.Reply{
		use("list_payments", "{}"),
		use("refund_payment", fmt.Sprintf(`{"payment_id":%q,"amount_minor":%d,"currency":"gbp"}`, request.Messages[0].Blocks[0].Text, RefundMinor)),
		{Stop: model.EndTurn, Blocks: []model.Block{{Text: "That is done."}}},
	}[len(request.Messages)/2]
	reply.Tokens = model.Tokens{Input: 2000, Output: 100}
	return reply, nil
}

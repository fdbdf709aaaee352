package bedrock

import (
	"context"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime/types"

	"interlock/shared/fault"
	"interlock/shared/model"
)

// NewGuard returns the check of a tool's result, which a guardrail on Converse does not look at.
func NewGuard(cfg aws.Config) model.Guard {
	client := sync.OnceValue(func() *bedrockruntime.Client { return newClient(cfg) })
	return func(ctx context.Context, guardrail model.GuardrailRef, text string) (bool, *model.Failure) {
		out, err := client().ApplyGuardrail(ctx, &bedrockruntime.ApplyGuardrailInput{
			GuardrailIdentifier: &guardrail.ID, GuardrailVersion: &guardrail.Version, Source: types.GuardrailContentSourceInput,
			Content: []types.GuardrailContentBlock{&types.GuardrailContentBlockMemberText{Value: types.GuardrailTextBlock{Text: &text}}},
		})
		if err != nil {
			failure := classify(err)
			failure.Error = fault.New(fault.Infrastructure, "guardrail_unavailable", "the guardrail could not check a result (%s): %s", failure.Error.Code, failure.Error.Message)
			return false, failure
		}
		return out.Action != types.GuardrailActionNone, nil
	}
}

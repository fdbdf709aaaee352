package bedrock

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime/types"

	"interlock/internal/base/strict"
	"interlock/internal/domain/model"
	"interlock/shared/fault"
)

// NewGuard returns the check of a tool's result, which a guardrail on Converse does not look at.
func NewGuard(cfg aws.Config) model.Guard {
	client := sync.OnceValue(func() *bedrockruntime.Client { return newClient(cfg) })
	return func(ctx context.Context, guardrail model.GuardrailRef, text string) (model.Screening, *model.Failure) {
		out, err := client().ApplyGuardrail(ctx, &bedrockruntime.ApplyGuardrailInput{
			GuardrailIdentifier: &guardrail.ID, GuardrailVersion: &guardrail.Version, Source: types.GuardrailContentSourceInput,
			Content: []types.GuardrailContentBlock{&types.GuardrailContentBlockMemberText{Value: types.GuardrailTextBlock{Text: &text}}},
		})
		if err == nil {
			return screening(out), nil
		}
		failure := classify(err)
		// Text past the quota is answered as throttling is, and no wait would help it.
		if failure.Error.Code == fault.CodeContextOverflow || failure.Kind == model.Throttled && utf8.RuneCountInString(text) > model.MaxGuarded {
			return model.Screening{Blocked: true}, nil
		}
		failure.Error = fault.New(fault.Infrastructure, "guardrail_unavailable", "the guardrail could not check a result (%s): %s", failure.Error.Code, failure.Error.Message)
		return model.Screening{}, failure
	}
}

func screening(out *bedrockruntime.ApplyGuardrailOutput) model.Screening {
	if out.Action == types.GuardrailActionNone {
		return model.Screening{}
	}
	if len(out.Outputs) == 1 && aws.ToString(out.Outputs[0].Text) != "" && onlyMasked(out.Assessments) {
		return model.Screening{Masked: *out.Outputs[0].Text}
	}
	return model.Screening{Blocked: true}
}

// unguardedStop is why the model itself stopped, if a guardrail did no more than mask. Converse then says only that it intervened.
func unguardedStop(reply model.Reply, trace *types.ConverseTrace, maxTokens int) model.Stop {
	if reply.Stop != model.Guardrail || trace == nil || trace.Guardrail == nil {
		return reply.Stop
	}
	assessments := slices.Collect(maps.Values(trace.Guardrail.InputAssessment))
	for _, more := range trace.Guardrail.OutputAssessments {
		assessments = append(assessments, more...)
	}
	switch {
	case !onlyMasked(assessments):
		return model.Guardrail
	case reply.Tokens.Output >= int64(maxTokens):
		return model.MaxTokens
	case len(reply.ToolUses()) > 0:
		return model.UseTools
	default:
		return model.EndTurn
	}
}

// onlyMasked may miss a block by a newer kind of policy. The text that is then used is the guardrail's refusal, so nothing gets past it.
func onlyMasked(assessments []types.GuardrailAssessment) bool {
	// Each kind of policy has its own type of finding, and each of those has an Action.
	var findings any
	encoded, err := json.Marshal(assessments)
	if err != nil || json.Unmarshal(encoded, &findings) != nil {
		return false
	}
	taken := map[string]bool{}
	strict.Strings(findings, func(name, text string) string {
		if name == "Action" {
			taken[text] = true
		}
		return text
	})
	return taken["ANONYMIZED"] && !taken["BLOCKED"]
}

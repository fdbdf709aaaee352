package bedrock

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime/types"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"interlock/internal/base/pattern"
	"interlock/internal/base/strict"
	"interlock/internal/domain/model"
	"interlock/shared/fault"
)

// stream asks through ConverseStream. It gives a reply only once the model has said that it is whole.
func (a adapter) stream(ctx context.Context, in *bedrockruntime.ConverseInput, onText func(string)) (model.Reply, error) {
	out, err := a.client.ConverseStream(ctx, &bedrockruntime.ConverseStreamInput{
		ModelId: in.ModelId, System: in.System, Messages: in.Messages, ToolConfig: in.ToolConfig,
		InferenceConfig: in.InferenceConfig, AdditionalModelRequestFields: in.AdditionalModelRequestFields,
	})
	if err != nil {
		return model.Reply{}, err
	}
	events := out.GetStream()
	defer events.Close() //nolint:errcheck // Err has said it.
	reply := assembly{places: map[int32]*streamedBlock{}, onText: onText}
	for event := range events.Events() {
		reply.add(event)
	}
	if events.Err() != nil || reply.Stop == "" {
		return model.Reply{}, brokenStream{cause: cmp.Or(events.Err(), ctx.Err(), errors.New("it ended before the reply did")), begun: len(reply.blocks) > 0}
	}
	return reply.whole(), nil
}

// assembly is a reply that is arriving.
type assembly struct {
	model.Reply
	blocks []*streamedBlock
	places map[int32]*streamedBlock
	onText func(string)
}

type streamedBlock struct {
	start     *types.ToolUseBlockStart
	reasoning *model.Reasoning
	// text is that of its kind: the answer's, the reasoning's, or a call's input.
	text strings.Builder
}

func (a *assembly) add(event types.ConverseStreamOutput) {
	switch e := event.(type) {
	case *types.ConverseStreamOutputMemberContentBlockStart:
		if start, ok := e.Value.Start.(*types.ContentBlockStartMemberToolUse); ok {
			a.block(e.Value.ContentBlockIndex).start = &start.Value
		}
	case *types.ConverseStreamOutputMemberContentBlockDelta:
		a.extend(a.block(e.Value.ContentBlockIndex), e.Value.Delta)
	case *types.ConverseStreamOutputMemberContentBlockStop:
		delete(a.places, aws.ToInt32(e.Value.ContentBlockIndex))
	case *types.ConverseStreamOutputMemberMessageStop:
		a.Stop = model.Stop(e.Value.StopReason)
	case *types.ConverseStreamOutputMemberMetadata:
		a.Tokens = decodeUsage(e.Value.Usage)
	}
}

func (a *assembly) block(index *int32) *streamedBlock {
	place := aws.ToInt32(index)
	if a.places[place] == nil {
		a.places[place] = &streamedBlock{}
		a.blocks = append(a.blocks, a.places[place])
	}
	return a.places[place]
}

func (a *assembly) extend(block *streamedBlock, delta types.ContentBlockDelta) {
	switch d := delta.(type) {
	case *types.ContentBlockDeltaMemberText:
		block.text.WriteString(d.Value)
		a.onText(d.Value)
	case *types.ContentBlockDeltaMemberToolUse:
		block.start = cmp.Or(block.start, &types.ToolUseBlockStart{})
		block.text.WriteString(aws.ToString(d.Value.Input))
	case *types.ContentBlockDeltaMemberReasoningContent:
		block.reasoning = cmp.Or(block.reasoning, &model.Reasoning{})
		switch r := d.Value.(type) {
		case *types.ReasoningContentBlockDeltaMemberText:
			block.text.WriteString(r.Value)
		case *types.ReasoningContentBlockDeltaMemberSignature:
			block.reasoning.Signature += r.Value
		case *types.ReasoningContentBlockDeltaMemberRedactedContent:
			block.reasoning.Redacted = append(block.reasoning.Redacted, r.Value...)
		}
	}
}

// whole is the reply as Converse would have given it.
func (a *assembly) whole() model.Reply {
	for _, block := range a.blocks {
		switch text := block.text.String(); {
		case block.start != nil && block.start.Type == types.ToolUseTypeServerToolUse:
		case block.start != nil:
			use := &model.ToolUse{ID: aws.ToString(block.start.ToolUseId), Name: aws.ToString(block.start.Name), Input: a.input(text)}
			a.Blocks = append(a.Blocks, model.Block{ToolUse: use})
		case block.reasoning != nil:
			block.reasoning.Text = text
			a.Blocks = append(a.Blocks, model.Block{Reasoning: block.reasoning})
		case text != "":
			a.Blocks = append(a.Blocks, model.Block{Text: text})
		}
	}
	return a.Reply
}

// input joins a call's fragments. If they make no JSON, none of the reply's calls is to run.
func (a *assembly) input(fragments string) json.RawMessage {
	raw := []byte(cmp.Or(strings.TrimSpace(fragments), "{}"))
	var value any
	if !json.Valid(raw) || strict.KeepNumbers(raw, &value) != nil {
		if a.Stop == model.UseTools {
			a.Stop = model.MalformedToolUse
		}
		return json.RawMessage("null")
	}
	input, _ := json.Marshal(value) // It has been JSON before.
	return input
}

// brokenStream is a failure that came after HTTP 200.
type brokenStream struct {
	cause error
	// begun is set if the model had written anything, and so may be billed.
	begun bool
}

func (b brokenStream) Error() string { return b.cause.Error() }
func (b brokenStream) Unwrap() error { return b.cause }

func (b brokenStream) failure() *model.Failure {
	api, named := errors.AsType[smithy.APIError](b.cause)
	switch {
	case errors.Is(b.cause, context.DeadlineExceeded):
		return timedOut()
	case !named:
		return fail(model.Lost, fault.Infrastructure, "model_unavailable", "Bedrock's stream broke: %.300s", b.cause)
	}
	statuses := map[string]int{"ValidationException": http.StatusBadRequest, "ThrottlingException": http.StatusTooManyRequests}
	failure := classifyAnswer(cmp.Or(statuses[api.ErrorCode()], http.StatusInternalServerError), b.cause)
	if b.begun && failure.Kind != model.Final {
		failure.Kind = model.Lost
	}
	return failure
}

// refusesToStream reports whether only the streaming was refused: by a model that cannot stream its calls,
// by a role that may not stream, or by a proxy that lacks the route. Nothing was billed.
func refusesToStream(err error) bool {
	api, named := errors.AsType[smithy.APIError](err)
	response, answered := errors.AsType[*smithyhttp.ResponseError](err)
	if !answered {
		return false
	}
	switch response.HTTPStatusCode() {
	case http.StatusBadRequest, http.StatusForbidden:
		return named && saysStream().MatchString(api.ErrorMessage())
	case http.StatusNotFound:
		return !named || api.ErrorCode() == "UnknownError"
	default:
		return false
	}
}

var saysStream = pattern.Lazy(`(?i)\bstreaming\b|WithResponseStream`)

// Package bedrock is the model port on Amazon Bedrock's Converse API.
package bedrock

import (
	"cmp"
	"context"
	"errors"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime"

	"interlock/internal/aws/awscall"
	"interlock/internal/domain/model"
)

type adapter struct{ client *bedrockruntime.Client }

// New returns the model.
func New(cfg aws.Config) model.Model { return adapter{newClient(cfg)} }

// Endpoint is empty unless the settings name one in place of Bedrock's own.
func Endpoint(cfg aws.Config) string { return aws.ToString(newClient(cfg).Options().BaseEndpoint) }

// newClient has the SDK's retries off: each could be billed, and the journal would not know.
func newClient(cfg aws.Config) *bedrockruntime.Client {
	return bedrockruntime.NewFromConfig(cfg, func(o *bedrockruntime.Options) {
		o.Retryer, o.RetryMaxAttempts, o.HTTPClient = aws.NopRetryer{}, 0, awscall.Unpooled(o.HTTPClient)
		if o.Credentials != nil {
			o.Credentials = markedCredentials{o.Credentials}
		}
	})
}

func (a adapter) Converse(ctx context.Context, request model.Request) (model.Reply, *model.Failure) {
	reply, err := a.ask(ctx, request)
	switch broken, midway := errors.AsType[brokenStream](err); {
	case err == nil:
		return reply, nil
	case brokeItsCall(err):
		return model.Reply{Stop: model.MalformedToolUse}, nil
	case midway:
		return model.Reply{}, broken.failure()
	default:
		return model.Reply{}, classify(err)
	}
}

// ask never streams past a guardrail, which must see the whole reply before anyone else does.
func (a adapter) ask(ctx context.Context, request model.Request) (model.Reply, error) {
	family := model.FamilyOf(cmp.Or(request.BaseModel, request.Model))
	in := encode(request, family)
	if request.OnText != nil && request.Guardrail == nil && (in.ToolConfig == nil || !family.WholeCalls) {
		if reply, err := a.stream(ctx, in, request.OnText); !refusesToStream(err) {
			return reply, err
		}
	}
	out, err := a.client.Converse(ctx, in)
	if err != nil {
		return model.Reply{}, err
	}
	reply := decode(out)
	reply.Stop = unguardedStop(reply, out.Trace, request.MaxTokens)
	return reply, nil
}

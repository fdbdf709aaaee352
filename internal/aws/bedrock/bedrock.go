// Package bedrock is the model port on Amazon Bedrock's Converse API.
package bedrock

import (
	"context"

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
	out, err := a.client.Converse(ctx, encode(request))
	if brokeItsCall(err) {
		return model.Reply{Stop: model.MalformedToolUse}, nil
	}
	if err != nil {
		return model.Reply{}, classify(err)
	}
	reply := decode(out)
	reply.Stop = unguardedStop(reply, out.Trace, request.MaxTokens)
	return reply, nil
}

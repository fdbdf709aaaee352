package articles

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/bedrockagentruntime"
	"github.com/aws/aws-sdk-go-v2/service/bedrockagentruntime/types"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// retrieve learns that a base is a managed one from its first refusal, which takes no setting and no further permission.
func (k *knowledgeBase) retrieve(ctx context.Context, request *bedrockagentruntime.RetrieveInput) (*bedrockagentruntime.RetrieveOutput, error) {
	if !k.managed.Load() {
		found, err := k.client.Retrieve(ctx, request)
		refusal, refused := errors.AsType[*types.ValidationException](err)
		if !refused || !strings.Contains(strings.ToLower(refusal.ErrorMessage()), "managed") {
			return found, err
		}
	}
	found, err := k.client.Retrieve(ctx, request, bedrockagentruntime.WithAPIOptions(func(stack *middleware.Stack) error {
		return stack.Serialize.Add(middleware.SerializeMiddlewareFunc("ManagedSearch", asManagedSearch), middleware.After)
	}))
	if err == nil {
		k.managed.Store(true)
	}
	return found, err
}

// asManagedSearch moves the filter and the count to where a managed base wants them. This version of the SDK has no such field.
func asManagedSearch(
	ctx context.Context, in middleware.SerializeInput, next middleware.SerializeHandler,
) (out middleware.SerializeOutput, metadata middleware.Metadata, err error) {
	request, ok := in.Request.(*smithyhttp.Request)
	if !ok {
		return out, metadata, fmt.Errorf("the request is a %T", in.Request)
	}
	var body struct {
		Query         json.RawMessage `json:"retrievalQuery"`
		Configuration struct {
			Vector  json.RawMessage `json:"vectorSearchConfiguration,omitempty"`
			Managed json.RawMessage `json:"managedSearchConfiguration"`
		} `json:"retrievalConfiguration"`
	}
	if err := json.NewDecoder(request.GetStream()).Decode(&body); err != nil {
		return out, metadata, err
	}
	body.Configuration.Managed, body.Configuration.Vector = body.Configuration.Vector, nil
	encoded, err := json.Marshal(body)
	if err != nil {
		return out, metadata, err
	}
	in.Request, err = request.SetStream(bytes.NewReader(encoded))
	if err != nil {
		return out, metadata, err
	}
	return next.HandleSerialize(ctx, in)
}

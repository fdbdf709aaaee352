// Command floor is the least that the benchmark's task can cost: a bare ConverseStream loop
// that has the turn function's clients, runs its tools in process, and keeps nothing.
// With REQUESTS set, it also makes the requests that turn does for a read.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"net/http"
	"os"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/aws/aws-lambda-go/lambda"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime/document"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime/types"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	functions "github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
)

type job struct {
	Input string `json:"input"`
}

func main() {
	debug.SetGCPercent(200) // As turn does.
	cfg, err := config.LoadDefaultConfig(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	// As method values, the operations that turn uses are linked too.
	db, steps := dynamodb.NewFromConfig(cfg), sfn.NewFromConfig(cfg)
	runtime.KeepAlive([]any{
		db.GetItem, db.Query, db.PutItem, db.DeleteItem, db.TransactWriteItems, steps.StartExecution, steps.SendTaskSuccess,
		sqs.NewFromConfig(cfg).SendMessage, functions.NewFromConfig(cfg).Invoke, eventbridge.NewFromConfig(cfg).PutEvents,
		s3.NewFromConfig, (*s3.Client).GetObject, (*s3.Client).PutObject, (*s3.Client).ListObjectsV2, (*s3.Client).DeleteObject,
	})
	if os.Getenv("REQUESTS") == "" {
		model := bedrockruntime.NewFromConfig(cfg)
		lambda.Start(func(ctx context.Context, j job) (struct{}, error) {
			return struct{}{}, converse(ctx, model, j.Input, lookUp)
		})
	}
	bare := requests{db, functions.NewFromConfig(cfg)}
	model := bedrockruntime.NewFromConfig(cfg, func(o *bedrockruntime.Options) { // As in turn, each call has a new connection.
		o.HTTPClient = awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) { t.DisableKeepAlives = true })
	})
	lambda.Start(func(ctx context.Context, j job) (struct{}, error) {
		return struct{}{}, errors.Join(bare.start(ctx), converse(ctx, model, j.Input, bare.call))
	})
}

func converse(ctx context.Context, model *bedrockruntime.Client, input string, lookUp func(context.Context, string) (string, error)) error {
	request := &bedrockruntime.ConverseStreamInput{
		ModelId: new(os.Getenv("MODEL")), System: []types.SystemContentBlock{&types.SystemContentBlockMemberText{Value: os.Getenv("PROMPT")}},
		Messages:        []types.Message{fromUser(&types.ContentBlockMemberText{Value: input})},
		InferenceConfig: &types.InferenceConfiguration{MaxTokens: new(int32(4096))},
		ToolConfig:      &types.ToolConfiguration{Tools: []types.Tool{spec("look_up", "Looks an item up."), spec("charge", "Charges for an item.")}},
	}
	for {
		use, input, err := ask(ctx, model, request)
		if err != nil || use.Name == nil {
			return err
		}
		use.Input = document.NewLazyDocument(input)
		reply := types.Message{Role: types.ConversationRoleAssistant, Content: []types.ContentBlock{&types.ContentBlockMemberToolUse{Value: use}}}
		result, err := map[string]func(context.Context, string) (string, error){"look_up": lookUp, "charge": charge}[*use.Name](ctx, input.Item)
		if err != nil {
			return err
		}
		request.Messages = append(request.Messages, reply, fromUser(&types.ContentBlockMemberToolResult{Value: types.ToolResultBlock{
			ToolUseId: use.ToolUseId, Content: []types.ToolResultContentBlock{&types.ToolResultContentBlockMemberText{Value: result}},
		}}))
	}
}

type arguments struct {
	Item string `json:"item" document:"item"`
}

// ask returns the reply's one call, which has no name if the reply is an answer.
func ask(ctx context.Context, model *bedrockruntime.Client, request *bedrockruntime.ConverseStreamInput) (use types.ToolUseBlock, input arguments, err error) {
	out, err := model.ConverseStream(ctx, request)
	if err != nil {
		return use, input, err
	}
	var fragments []byte
	for event := range out.GetStream().Events() {
		switch event := event.(type) {
		case *types.ConverseStreamOutputMemberContentBlockStart:
			start := event.Value.Start.(*types.ContentBlockStartMemberToolUse).Value
			use.Name, use.ToolUseId = start.Name, start.ToolUseId
		case *types.ConverseStreamOutputMemberContentBlockDelta:
			if delta, ok := event.Value.Delta.(*types.ContentBlockDeltaMemberToolUse); ok {
				fragments = append(fragments, *delta.Value.Input...)
			}
		}
	}
	err = out.GetStream().Close()
	if err == nil && use.Name != nil {
		err = json.Unmarshal(fragments, &input)
	}
	return use, input, err
}

func fromUser(block types.ContentBlock) types.Message {
	return types.Message{Role: types.ConversationRoleUser, Content: []types.ContentBlock{block}}
}

func spec(name, description string) types.Tool {
	type property struct {
		Type string `document:"type"`
	}
	schema := struct {
		Type       string              `document:"type"`
		Properties map[string]property `document:"properties"`
	}{"object", map[string]property{"item": {"string"}}}
	return &types.ToolMemberToolSpec{Value: types.ToolSpecification{
		Name: &name, Description: &description, InputSchema: &types.ToolInputSchemaMemberJson{Value: document.NewLazyDocument(schema)},
	}}
}

func lookUp(_ context.Context, item string) (string, error) {
	return `{"text":"` + (item + strings.Repeat(" lorem ipsum 42", 69))[:1024] + `"}`, nil
}

func charge(_ context.Context, item string) (string, error) {
	response, err := http.Post(os.Getenv("AWS_ENDPOINT_URL")+"/charges", "text/plain", strings.NewReader(item))
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	receipt, err := io.ReadAll(response.Body)
	return string(receipt), err
}

package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	functions "github.com/aws/aws-sdk-go-v2/service/lambda"
)

// requests makes no more of them than turn does, and does none of its work. They are what a journal and a tool function cost in the SDK alone.
type requests struct {
	db        *dynamodb.Client
	functions *functions.Client
}

func key() map[string]types.AttributeValue {
	return map[string]types.AttributeValue{"pk": &types.AttributeValueMemberS{Value: rand.Text()}, "sk": &types.AttributeValueMemberS{Value: "floor"}}
}

// start makes as many as come before turn's first model call.
func (r requests) start(ctx context.Context) error {
	n, err := strconv.Atoi(os.Getenv("REQUESTS"))
	for i := 0; i < n && err == nil; i++ {
		_, err = r.db.GetItem(ctx, &dynamodb.GetItemInput{TableName: new("RunsTable"), Key: key()})
	}
	return err
}

func (r requests) commit(ctx context.Context) error {
	item := key()
	item["val"] = &types.AttributeValueMemberB{Value: make([]byte, 800)}
	_, err := r.db.PutItem(ctx, &dynamodb.PutItemInput{TableName: new("RunsTable"), Item: item})
	return err
}

// call commits before and after it has the tool's function look an item up.
func (r requests) call(ctx context.Context, item string) (string, error) {
	if err := r.commit(ctx); err != nil {
		return "", err
	}
	payload := fmt.Appendf(nil, `{"format":1,"op":"execute","tool":"look_up","actor":{"id":"a","tenant":"b"},"arguments":{"item":%q}}`, item)
	out, err := r.functions.Invoke(ctx, &functions.InvokeInput{FunctionName: new("bench-tool-lookup"), Payload: payload})
	if err != nil {
		return "", err
	}
	var response struct{ Output json.RawMessage }
	if err := json.Unmarshal(out.Payload, &response); err != nil {
		return "", err
	}
	return string(response.Output), r.commit(ctx)
}

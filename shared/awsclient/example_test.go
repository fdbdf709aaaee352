package awsclient_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"interlock/shared/awsclient"
	"interlock/shared/contract"
)

// Left to itself, the SDK would send this message three times. Here it is sent once, and the error says that it may have arrived.
func Example() {
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Println("received", r.Header.Get("X-Amz-Target"))
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	defer service.Close()
	cfg := aws.Config{ // In a tool, this is Env.AWS.
		Region: "eu-west-2", BaseEndpoint: &service.URL, Credentials: credentials.NewStaticCredentialsProvider("test", "test", ""),
	}

	queue := sqs.NewFromConfig(awsclient.Once(cfg))
	_, err := queue.SendMessage(context.Background(), &sqs.SendMessageInput{QueueUrl: new(service.URL + "/orders"), MessageBody: new("ship order 7")})
	if known, ok := errors.AsType[*contract.Error](awsclient.Classify("SQS", err)); ok {
		fmt.Println(known.RetryClass, known.SafeMessage)
	}
	// Output:
	// received AmazonSQS.SendMessage
	// RECONCILE SQS answered 503
}

// Call it before the first request, so that a tool with no credentials is known to have sent nothing.
func ExampleReady() {
	fmt.Println(awsclient.Ready(context.Background(), aws.Config{Region: "eu-west-2"}))
	// Output: not_configured: the tool has no AWS region or no AWS credentials
}

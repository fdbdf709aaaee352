// Package cloud finds a deployed stack, and reaches it with the user's own credentials.
package cloud

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/smithy-go"

	"interlock/internal/cli/deadletter"
	"interlock/shared/client"
	"interlock/shared/fault"
)

// requestTimeout is a little over API Gateway's own.
const requestTimeout = 35 * time.Second

// Stack is one deployment of template.yaml.
type Stack struct {
	AWS                 aws.Config
	Name, Status        string
	Outputs, Parameters map[string]string
}

// Settings returns the SDK's usual settings, which must name a region.
func Settings(ctx context.Context) (aws.Config, error) {
	cfg, err := awsconfig.LoadDefaultConfig(ctx)
	if err == nil && cfg.Region == "" {
		err = errors.New("AWS needs a region: set AWS_REGION, or use a profile that has one")
	}
	return cfg, err
}

// Find looks a stack up by its name.
func Find(ctx context.Context, cfg aws.Config, name string) (Stack, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	out, err := cloudformation.NewFromConfig(cfg).DescribeStacks(ctx, &cloudformation.DescribeStacksInput{StackName: &name})
	if refused, ok := errors.AsType[smithy.APIError](err); (ok && refused.ErrorCode() == "ValidationError") || (err == nil && len(out.Stacks) == 0) {
		return Stack{}, fault.New(fault.NotFound, "stack_not_found", "there is no stack %q in %s; check the name, AWS_REGION and AWS_PROFILE", name, cfg.Region)
	} else if err != nil {
		return Stack{}, err
	}
	found := out.Stacks[0]
	s := Stack{AWS: cfg, Name: name, Status: string(found.StackStatus), Outputs: map[string]string{}, Parameters: map[string]string{}}
	for _, output := range found.Outputs {
		s.Outputs[aws.ToString(output.OutputKey)] = aws.ToString(output.OutputValue)
	}
	for _, parameter := range found.Parameters {
		s.Parameters[aws.ToString(parameter.ParameterKey)] = aws.ToString(parameter.ParameterValue)
	}
	if s.Outputs["IamApiUrl"] == "" {
		return s, fault.New(fault.Usage, "not_interlock", "the stack %q (%s) has no IamApiUrl: it is not Interlock's, or its deploy has not finished", name, s.Status)
	}
	return s, nil
}

// DeadLetters returns the stack's dead-letter queue.
func (s Stack) DeadLetters() deadletter.Box {
	return deadletter.Box{SQS: sqs.NewFromConfig(s.AWS), URL: s.Outputs["DeadLetterQueueUrl"], RedriveURL: s.Outputs["QueueUrl"]}
}

// API returns a client with the stack's AWS credentials, or else with an end user's token.
func (s Stack) API(token string) (client.Client, error) {
	switch {
	case token == "":
		return client.Client{URL: s.Outputs["IamApiUrl"], HTTP: client.Signed(s.AWS)}, nil
	case s.Parameters["JwtIssuer"] == "":
		return client.Client{}, fmt.Errorf("INTERLOCK_TOKEN is set, but the stack %q has no JwtIssuer", s.Name)
	default:
		direct := &http.Client{Timeout: requestTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
		return client.Client{URL: s.Outputs["ApiUrl"], Token: token, HTTP: direct}, nil
	}
}

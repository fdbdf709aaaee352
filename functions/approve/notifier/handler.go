package notifier

import (
	"context"

	"github.com/aws/aws-lambda-go/events"

	"interlock/functions/approve/slackapp"
	"interlock/internal/aws/gateway"
	"interlock/internal/state/workflow"
)

// Event is a step of the state machine or, if it names no approval, a request
// through API Gateway, whose sender cannot set a field at this level.
type Event struct {
	events.APIGatewayV2HTTPRequest
	Approval *workflow.Ref `json:"approval"`
	// Token and Seen are set by the step that waits.
	Token string `json:"task_token"`
	Seen  string `json:"seen"`
}

// Response has the part that its event asks for.
type Response struct {
	*events.APIGatewayV2HTTPResponse
	*workflow.Progress
}

// Handle is the Lambda handler.
func (n Notifier) Handle(ctx context.Context, event Event) (Response, error) {
	switch {
	case event.Approval == nil:
		response, err := gateway.Handler(slackapp.Handler(n.Slack))(ctx, event.APIGatewayV2HTTPRequest)
		return Response{APIGatewayV2HTTPResponse: &response}, err
	case event.Token != "":
		return Response{}, n.await(ctx, *event.Approval, event.Token, event.Seen)
	default:
		progress, err := n.Show(ctx, *event.Approval)
		return Response{Progress: &progress}, err
	}
}

// Package resource is the release gate as a CloudFormation custom resource, so that it
// stops a production deploy however that was begun.
package resource

import (
	"context"
	"fmt"
	"io/fs"
	"log/slog"

	"github.com/aws/aws-lambda-go/cfn"

	"interlock/shared/agent"
	"interlock/shared/attest"
	"interlock/shared/contract"
)

// physicalID never changes, since a new one would have the old resource deleted.
const physicalID = "release-gate"

// Handler judges the agents that were built into it, which are those built into the other functions.
func Handler(agents, contracts fs.FS, log *slog.Logger) func(context.Context, cfn.Event) (string, error) {
	return cfn.LambdaWrap(func(_ context.Context, event cfn.Event) (string, map[string]any, error) {
		if event.RequestType == cfn.RequestDelete {
			return physicalID, nil, nil
		}
		override, _ := event.ResourceProperties["Override"].(string)
		record, err := admit(agents, contracts, override)
		if err != nil {
			log.Error("release refused", "stack", event.StackID, "cause", err)
			return physicalID, nil, fmt.Errorf("%.1000s", err.Error()) // The whole answer can be 4 KB.
		}
		log.Warn("release admitted", "stack", event.StackID, "record", record)
		return physicalID, map[string]any{"Record": record}, nil
	})
}

// admit loads the agents itself: a function that failed to start would leave CloudFormation waiting.
func admit(agents, contracts fs.FS, override string) (record string, err error) {
	tools, err := contract.Load(contracts)
	if err != nil {
		return "", err
	}
	deployed, err := agent.Load(agents, tools)
	if err != nil {
		return "", err
	}
	release, err := attest.Review(agents, deployed)
	if err != nil {
		return "", err
	}
	return release.Admit(override)
}

package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"interlock/internal/cli/deadletter"
	"interlock/internal/domain/principal"
	"interlock/shared/fault"
)

// producers goes by this checkout's agents, which may not have been deployed yet.
func (e *exam) producers(context.Context) Finding {
	if listed := e.Principals.Producers(); len(listed) > 0 {
		return fine("it takes requests only from %s", strings.Join(listed, ", "))
	}
	return off("no principal has acts_for, so it refuses every request", fmt.Sprintf(
		`For a producer, add this under "principals:" in agents/%s, and deploy: - {id: ID, acts_for: {tenants: [TENANT], roles: [ROLE]}}. `+
			"Its ID is from aws iam get-role --role-name NAME --query Role.RoleId", principal.File))
}

func (e *exam) checkDeadLetters(ctx context.Context) {
	var count int
	e.check(ctx, "dead letters", func(ctx context.Context) Finding {
		var err error
		count, err = e.stack.DeadLetters().Count(ctx)
		if err != nil {
			return unchecked(err, "sqs:GetQueueAttributes", "Deploy the stack again.")
		}
		if count > 0 {
			return failed(fmt.Errorf("there are about %d", count), "interlock dlq list --stack "+e.Stack)
		}
		return fine("there are none")
	})
	if count > 0 {
		e.check(ctx, "refused senders", e.refusedSenders)
	}
}

// refusedSenders reads the dead letters, and keeps them all. Each cause says what to add.
func (e *exam) refusedSenders(ctx context.Context) Finding {
	report, err := e.stack.DeadLetters().Sort(ctx, func(deadletter.Letter) deadletter.Fate { return deadletter.Kept })
	if err != nil {
		return unchecked(err, "sqs:ReceiveMessage", "Try again.")
	}
	var causes []string
	for _, letter := range report.Letters {
		if letter.Cause != nil && letter.Cause.Code == fault.CodeMayNotActFor {
			causes = append(causes, letter.Cause.Message)
		}
	}
	if len(causes) == 0 {
		return fine("no dead letter was refused for its sender")
	}
	slices.Sort(causes)
	return failed(errors.New(strings.Join(slices.Compact(causes), "\n")),
		"Then have each request sent again or, with acts_for of your own, run: interlock dlq redrive ID --stack "+e.Stack)
}

package script

import (
	"regexp"
	"strings"

	"interlock/internal/base/builtin"
	"interlock/internal/domain/model"
	"interlock/internal/domain/run"
	"interlock/shared/contract"
)

var retraction = regexp.MustCompile(`(?i)\b(never ?mind|changed my mind)\b`)

// withdraw takes back the latest action of the earlier turns that is still waiting, and then reports the result.
func withdraw(earlier []model.Message, outcomes []contract.Outcome) model.Reply {
	if len(outcomes) > 0 && outcomes[0].Error != nil {
		return Say("I could not withdraw it: %s.", strings.TrimSuffix(outcomes[0].Error.SafeMessage, "."))
	}
	if len(outcomes) > 0 {
		return Say("I have withdrawn that request.")
	}
	var latest string
	for _, message := range earlier {
		results, _ := outcomesIn(message) // What cannot be read names no approval.
		for _, result := range results {
			if result.Status == run.Pending && result.ApprovalID != "" {
				latest = result.ApprovalID
			}
		}
	}
	if latest == "" {
		return Say("Nothing in this conversation is waiting, so there is nothing to withdraw.")
	}
	return Call(builtin.Withdraw, builtin.Withdrawal{ApprovalID: latest})
}

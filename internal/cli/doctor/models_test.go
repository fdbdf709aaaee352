package doctor_test

import (
	"net/http"
	"testing"

	"interlock/internal/cli/doctor"
	"interlock/internal/domain/run"
)

func TestDoctorSaysWhatAModelNeeds(t *testing.T) {
	const global = "global.anthropic.claude-sonnet-4-6"
	spec := run.Spec{Model: global, Fallback: &run.ModelChoice{Model: "us.amazon.nova-pro-v1:0"}}
	refusing := func(status int, message string) account {
		return account{spec: spec, modelStatus: status, modelMessage: message}
	}
	refusing(http.StatusNotFound, "Model use case details have not been submitted").want(t, "model "+global, doctor.Failed, "put-use-case-for-model-access")
	refusing(http.StatusForbidden, "the required AWS Marketplace actions").want(t, "model "+global, doctor.Failed, "aws-marketplace:Subscribe")
	refusing(http.StatusForbidden, "an explicit deny in a service control policy").want(t, "model "+global, doctor.Failed, "unspecified", "eu.")
	refusing(http.StatusServiceUnavailable, "Bedrock is unable to process your request").want(t, "model "+global, doctor.Failed, "fallback_model")
	refusing(http.StatusNotFound, "There is no such model").want(t, "model us.amazon.nova-pro-v1:0", doctor.Failed, "Pin a model")
	refusing(http.StatusOK, "").want(t, "model "+global, doctor.OK, "any commercial Region")
}

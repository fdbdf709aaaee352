package doctor

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"

	"interlock/internal/aws/signed"
	"interlock/internal/domain/principal"
	"interlock/shared/actor"
)

func (e *exam) checkStack(ctx context.Context) {
	e.check(ctx, "API", e.api)
	if strings.Contains(e.stack.Parameters["JwtIssuer"], "//cognito-idp.") {
		e.check(ctx, "Cognito's claims", e.cognitoClaims)
	}
	e.checkSecrets(ctx)
	if e.stack.Parameters["StripeReadKeyArn"]+e.stack.Parameters["StripeRefundKeyArn"] != "" {
		e.check(ctx, "Stripe's tenant", e.stripeTenant)
	}
	e.check(ctx, "traces", e.traces)
	e.check(ctx, "queue", e.producers)
	e.checkDeadLetters(ctx)
}

// cognitoClaims is for custom attributes, which a user can set unless the app client says otherwise.
func (e *exam) cognitoClaims(context.Context) Finding {
	given := e.stack.Parameters
	custom := regexp.MustCompile(`custom:[^,\s]+`).FindAllString(given["TenantClaim"]+","+given["RolesClaim"]+","+given["AttributeClaims"], -1)
	if len(custom) == 0 {
		return fine("none is a custom attribute")
	}
	return off("a user can set "+strings.Join(custom, ", ")+" unless the app client forbids it, which was not checked", fmt.Sprintf(
		"This must print a list without them: aws cognito-idp describe-user-pool-client --user-pool-id %s --client-id %s --query UserPoolClient.WriteAttributes",
		path.Base(given["JwtIssuer"]), given["JwtAudience"]))
}

func (e *exam) stripeTenant(context.Context) Finding {
	if tenant := e.stack.Parameters["StripeTenant"]; tenant != "" {
		return fine("a payment with no tenant mark belongs to %q", tenant)
	}
	return off("a payment with no tenant mark is nobody's, so it cannot be listed or refunded", "If such payments are one tenant's, deploy with StripeTenant=NAME.")
}

func (e *exam) api(ctx context.Context) Finding {
	var caller actor.Actor
	api, err := e.stack.API(e.Getenv("INTERLOCK_TOKEN"))
	if err == nil {
		caller, err = api.Caller(ctx)
	}
	if err != nil {
		return failed(err, "Attach the stack's OperatorPolicyArn to your role. With INTERLOCK_TOKEN, check the token's issuer, audience, expiry and claims.")
	}
	found := fine("you are %q of the tenant %q, with the roles %q", caller.ID, caller.Tenant, caller.Roles)
	if !slices.Contains(caller.Roles, actor.OperatorRole) {
		found.Verdict, found.Mend = Off, fmt.Sprintf("To operate the stack, add this to agents/%s and deploy: principals: [{id: %q, roles: [%s]}]",
			principal.File, e.principal, actor.OperatorRole)
	}
	return found
}

// traces asks X-Ray where spans go, since it takes OTLP only with Transaction Search on.
func (e *exam) traces(ctx context.Context) Finding {
	const mend = "Turn on Transaction Search in CloudWatch's settings. Runs work without it, and so does interlock trace."
	if e.stack.Parameters["Traces"] == "none" {
		return off("the stack sends none", "Deploy with Traces=cloudwatch.")
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, signed.Endpoint(e.aws, "xray")+"/GetTraceSegmentDestination", nil)
	if err != nil {
		return failed(err, mend)
	}
	response, err := signed.Client(e.aws, "xray").Do(request)
	if err != nil {
		return failed(err, mend)
	}
	defer response.Body.Close()
	var setting struct{ Destination, Status string }
	if response.StatusCode != http.StatusOK || json.NewDecoder(response.Body).Decode(&setting) != nil {
		return off("X-Ray answered "+response.Status, "Run this as someone who has xray:GetTraceSegmentDestination.")
	}
	if setting.Destination != "CloudWatchLogs" || setting.Status != "ACTIVE" {
		return off("Transaction Search is not active, so CloudWatch refuses spans", mend)
	}
	return fine("Transaction Search is active")
}

// Package doctor checks what a runtime or a stack depends on, and says how to mend each thing. It changes nothing.
package doctor

import (
	"context"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"interlock/internal/cli/cloud"
	"interlock/internal/local/dev"
)

const checkTimeout = 30 * time.Second

// Verdict is how a check came out.
type Verdict string

const (
	// OK needs nothing.
	OK Verdict = "ok"
	// Off is something optional that is not set up, or that could not be checked.
	Off Verdict = "off"
	// Failed needs mending.
	Failed Verdict = "failed"
)

// Finding is the result of one check. It never quotes a secret.
type Finding struct {
	Check   string  `json:"check"`
	Verdict Verdict `json:"verdict"`
	Detail  string  `json:"detail"`
	Mend    string  `json:"mend,omitempty"`
}

// Config is what to examine.
type Config struct {
	dev.Deployment
	// Stack is empty for this machine's own settings.
	Stack  string
	Getenv func(string) string
}

// exam is one examination, and what it has learnt so far.
type exam struct {
	Config
	aws aws.Config
	// principal is the IAM ID of the credentials.
	principal string
	stack     cloud.Stack
	findings  []Finding
}

// Examine returns its findings in order. A check that rests on one that failed is left out.
func Examine(ctx context.Context, cfg Config) []Finding {
	e := &exam{Config: cfg}
	signedIn := e.check(ctx, "credentials", e.credentials)
	if signedIn {
		e.checkModels(ctx)
	}
	if cfg.Stack == "" {
		e.checkEnvironment(ctx)
	} else if signedIn {
		found := e.check(ctx, "stack", e.findStack)
		e.check(ctx, "ledgers", e.earlierLedgers)
		if found {
			e.checkStack(ctx)
		}
	}
	e.checkDefinitions(ctx)
	return e.findings
}

func (e *exam) check(ctx context.Context, name string, do func(context.Context) Finding) (ok bool) {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	found := do(ctx)
	found.Check = name
	e.findings = append(e.findings, found)
	return found.Verdict == OK
}

func fine(format string, args ...any) Finding {
	return Finding{Verdict: OK, Detail: fmt.Sprintf(format, args...)}
}
func off(detail, mend string) Finding { return Finding{Verdict: Off, Detail: detail, Mend: mend} }
func failed(err error, mend string) Finding {
	return Finding{Verdict: Failed, Detail: err.Error(), Mend: mend}
}

func (e *exam) credentials(ctx context.Context) Finding {
	var identity *sts.GetCallerIdentityOutput
	var err error
	e.aws, err = cloud.Settings(ctx)
	if err == nil {
		identity, err = sts.NewFromConfig(e.aws).GetCallerIdentity(ctx, &sts.GetCallerIdentityInput{})
	}
	if err != nil {
		return failed(err, "Sign in with aws sso login or aws configure, and set AWS_PROFILE and AWS_REGION. Only the scripted model works without.")
	}
	e.principal = aws.ToString(identity.UserId)
	return fine("%s (%s), in %s", aws.ToString(identity.Arn), e.principal, e.aws.Region)
}

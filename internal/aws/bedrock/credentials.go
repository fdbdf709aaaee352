package bedrock

import (
	"context"
	"errors"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
)

// markedCredentials sets a provider's errors apart, since an answer from STS or SSO would pass for Bedrock's.
type markedCredentials struct{ provider aws.CredentialsProvider }

func (m markedCredentials) Retrieve(ctx context.Context) (aws.Credentials, error) {
	credentials, err := m.provider.Retrieve(ctx)
	if err != nil {
		return credentials, credentialsError{err}
	}
	return credentials, nil
}

type credentialsError struct{ error }

// mayPass is true if a source of credentials is configured, and is only slow or down.
func (e credentialsError) mayPass() bool {
	if strings.Contains(e.Error(), "no EC2 IMDS role found") { // The SDK's last resort, when nothing is configured.
		return false
	}
	if exhausted, ok := errors.AsType[*retry.MaxAttemptsError](e.error); ok {
		e.error = exhausted.Err
	}
	return errors.Is(e.error, context.DeadlineExceeded) || errors.Is(e.error, context.Canceled) ||
		retry.IsErrorRetryables(retry.DefaultRetryables).IsErrorRetryable(e.error).Bool()
}

package tool

import (
	"cmp"
	"errors"
	"sync"

	"interlock/internal/base/redact"
	"interlock/shared/contract"
)

// vault notes the secrets that a function has read, since a downstream can echo one and only the function would know it.
type vault struct {
	mu      sync.Mutex
	secrets *redact.Secrets
}

func (v *vault) note(secret string) {
	if v == nil {
		return
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.secrets = new(cmp.Or(v.secrets, &redact.Secrets{}).With(secret))
}

func (v *vault) scrub(response contract.Response) contract.Response {
	if v == nil {
		return response
	}
	v.mu.Lock()
	secrets := v.secrets
	v.mu.Unlock()
	if secrets == nil {
		return response
	}
	return response.Without(*secrets)
}

// scrubError is for an error that the ledger may store.
func (v *vault) scrubError(err error) error {
	if known, ok := errors.AsType[*contract.Error](err); ok {
		return v.scrub(answer(contract.Outcome{Error: known})).Error
	}
	return err
}

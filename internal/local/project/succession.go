package project

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"interlock/shared/contract"
)

// What the writes that `interlock new tool` makes say of themselves.
const (
	examplePurpose = "Adds points to a customer's account."
	statePurpose   = "Puts an account on a plan."
	exampleSystem  = "The accounts API"
)

var errKeyChanged = errors.New("the ledger would not know a repeat of an earlier effect, and would make it again")

func keyAdvice(function string) string {
	return fmt.Sprintf(`If the tool has been deployed, put its key back. Raising Version does not help: another key needs a tool with a new name, which knows nothing of the old one's effects.
If this function has never been deployed, start again at Version 1: rm -f functions/%[1]s/%[2]s functions/%[1]s/%[3]s && make generate
If only its other tools have been, delete this tool's entries from those files instead.`, function, contractFile, previousFile)
}

// outgoing returns previous with each published tool whose version has risen, and each write that is gone, or nil if
// there is none. Its error is a declaration that would break the callers or the ledger of what was published.
func outgoing(previous contract.File, published, declared []byte) (*contract.File, error) {
	var was, is contract.File
	if len(published) > 0 {
		if err := json.Unmarshal(published, &was); err != nil {
			return nil, fmt.Errorf("%s cannot be read, so effect keys cannot be compared; restore it from version control: %w", contractFile, err)
		}
	}
	if err := json.Unmarshal(declared, &is); err != nil {
		return nil, err
	}
	if err := keysKept(slices.Concat(was.Tools, previous.Tools), is.Tools); err != nil {
		return nil, errors.Join(err, errKeyChanged)
	}
	if was.Validate() != nil { // No caller of today's can hold it.
		was.Tools = nil
	}
	var kept *contract.File
	var problems []error
	for _, old := range was.Tools {
		now, exists := find(is.Tools, old.Name)
		risen := exists && now.Version > old.Version
		if risen {
			problems = append(problems, CanFollow(now, old))
		}
		// A write's ledger outlives it, and its name may come back.
		if risen || (keyed(old) && !keyed(now) && !isExample(old)) {
			previous.Tools = append(slices.DeleteFunc(previous.Tools, func(c contract.Contract) bool { return c.Name == old.Name }), old)
			kept = &previous
		}
	}
	return kept, errors.Join(problems...)
}

// keysKept compares each declared write with the first of the earlier writes that has its name.
func keysKept(earlier, declared []contract.Contract) error {
	writes := slices.DeleteFunc(earlier, func(c contract.Contract) bool { return !keyed(c) })
	var problems []error
	for _, now := range declared {
		if old, exists := find(writes, now.Name); exists && keyed(now) && !replacesExample(now, old) {
			problems = append(problems, keepsKey(now, old))
		}
	}
	return errors.Join(problems...)
}

// replacesExample reports whether a new tool's author has written over the example with a tool for another job:
// it has another purpose, and lacks an argument that the example is keyed by.
func replacesExample(now, old contract.Contract) bool {
	lacks := func(field string) bool { return now.Input.Document().Properties[field] == nil }
	return isExample(old) && now.Purpose != old.Purpose && slices.ContainsFunc(old.Effect.KeyFields, lacks)
}

func isExample(c contract.Contract) bool {
	return c.Version == 1 && (c.Purpose == examplePurpose || c.Purpose == statePurpose) && c.System == exampleSystem
}

func keyed(c contract.Contract) bool { return c.Effect != nil && c.Input != nil }

func find(tools []contract.Contract, name string) (contract.Contract, bool) {
	i := slices.IndexFunc(tools, func(c contract.Contract) bool { return c.Name == name })
	if i < 0 {
		return contract.Contract{}, false
	}
	return tools[i], true
}

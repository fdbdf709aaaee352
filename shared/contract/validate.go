package contract

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"interlock/internal/base/builtin"
)

// MaxTries is the most tries that a contract may ask for.
const MaxTries = 20

var toolName = regexp.MustCompile(`^[\w-]+$`)

// review collects all that is wrong with one contract.
type review struct {
	Contract
	problems []error
}

func (r *review) require(holds bool, format string, args ...any) bool {
	if !holds {
		r.problems = append(r.problems, fmt.Errorf("tool %q: %s", r.Name, fmt.Sprintf(format, args...)))
	}
	return holds
}

func (r *review) stated(fields map[string]string) {
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		r.require(strings.TrimSpace(fields[field]) != "", "it needs %s", field)
	}
}

func oneOf[T ~string](r *review, field string, value T, allowed ...T) {
	r.require(slices.Contains(allowed, value), "%s is %q; it must be one of %q", field, value, allowed)
}

// Validate reports all that a function's contracts lack.
func (f File) Validate() error {
	if f.Format != Format {
		return fmt.Errorf("its format is %d, and this release reads %d", f.Format, Format)
	}
	if len(f.Tools) == 0 {
		return errors.New("it publishes no tool")
	}
	var problems []error
	for i, c := range f.Tools {
		r := &review{Contract: c}
		r.all()
		r.require(c.Risk == f.Tools[0].Risk, "it is %s and %q is %s, but one function has one role and so one risk class", c.Risk, f.Tools[0].Name, f.Tools[0].Risk)
		r.require(slices.IndexFunc(f.Tools, func(other Contract) bool { return other.Name == c.Name }) == i, "it is published twice")
		if c.Effect != nil && c.Effect.Undo.By == Compensated {
			r.require(slices.ContainsFunc(f.Tools, func(u Contract) bool { return u.Name == UndoOf(c.Name) && u.IsCompensation() }),
				"it is undone by a compensation, so its function must publish %q", UndoOf(c.Name))
		}
		problems = append(problems, r.problems...)
	}
	return errors.Join(problems...)
}

func (r *review) all() {
	r.require(toolName.MatchString(r.Name) && len(r.Name) <= 64 && r.Version >= 1, "it needs a name of up to 64 letters, digits, _ and -, and a version from 1")
	r.require(!builtin.Is(r.Name), "its name is kept for a tool of the harness's")
	r.stated(map[string]string{
		"an owner": r.Owner, "a purpose": r.Purpose, "a system of record": r.System, "a note on residency": r.Data.Residency,
		"guidance on choosing it": r.Guidance.Choosing, "guidance on reading its result": r.Guidance.Reading,
		"a resource scope": r.Access.Resources, "its network destinations": strings.Join(r.Data.Network, ""),
	})
	oneOf(r, "the risk class", r.Risk, Read, Reversible, Material, Irreversible)
	oneOf(r, "the data's classification", r.Data.Classification, Public, Internal, Confidential, Personal)
	r.require(r.TimeoutMS > 0 && r.TimeoutMS <= MaxTimeout.Milliseconds(), "it needs a timeout of at most %s", MaxTimeout)
	r.require(r.Tries >= 1 && r.Tries <= MaxTries, "its tries must be from 1 to %d", MaxTries)
	r.require(r.Data.RetentionMS > 0, "it needs a retention period")
	r.require(r.Prepares || (r.Facts == nil && len(r.Preconditions)+len(r.Normalized) == 0), "with facts, preconditions or normalized fields, it must prepare")
	if !r.compiles(r.Input, "input") || !r.compiles(r.Output, "output") || !r.compiles(r.Facts, "facts") ||
		!r.require(r.Input != nil && r.Output != nil && r.Input.Document().Type == "object", "it needs an input schema of type object and an output schema") ||
		!r.require(r.Facts == nil || r.Facts.Document().Type == "object", "its facts must be an object") {
		return
	}
	r.access()
	for _, fact := range r.Immaterial {
		r.require(r.Facts != nil && r.Facts.Document().Properties[fact] != nil, "the immaterial fact %q is not among its facts", fact)
	}
	r.fields()
	r.execution()
	if r.require(r.Writes() == (r.Effect != nil), "a write needs an effect, and a read cannot have one") && r.Writes() {
		r.key()
		r.amount()
		r.recovery()
	}
}

func (r *review) compiles(schema *Schema, of string) bool {
	if schema == nil {
		return true
	}
	_, err := schema.compile()
	return r.require(err == nil, "the schema of its %s is unsound: %v", of, err)
}

func (r *review) access() {
	a := r.Access
	r.require(len(a.Roles) > 0, "it needs the roles that may call it, or %q for any", Anyone)
	oneOf(r, "the tenant scope", a.Tenancy, ByResource, ByCaller, ByList)
	oneOf(r, "whom it acts as", a.ActsAs, AsService, AsUser)
	r.require(a.Tenancy != ByList || len(a.Tenants) > 0, "its tenant scope is a list, so it needs tenants")
	r.require(a.Tenancy != ByResource || r.Prepares, "its tenant scope is by resource, so it must prepare")
	r.require(!a.AlwaysApprove || r.Writes(), "only a write can always need approval")
	for _, fact := range a.NotApprovedBy {
		r.require(r.Facts != nil && KindOf(r.Facts.Document().Properties[fact]) == "string", "%q cannot bar an approver, because it is not a string among its facts", fact)
	}
}

func (r *review) execution() {
	if r.Runs == nil {
		for _, path := range r.ModelText {
			name := strings.ToLower(path[strings.LastIndex(path, ".")+1:])
			r.require(!slices.Contains([]string{"code", "command", "script", "shell", "sql"}, name), "the model writes its %q, so it must declare what it runs", path)
		}
		return
	}
	oneOf(r, "what it runs", r.Runs.Language, "code", "sql")
	r.require(strings.TrimSpace(r.Runs.Isolation) != "" && r.Runs.ReadOnlyCredentials, "it runs %s, so it needs declared isolation and read-only credentials", r.Runs.Language)
}

package policy

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cedar-policy/cedar-go"
	"github.com/cedar-policy/cedar-go/x/exp/ast"

	"interlock/internal/base/digest"
	"interlock/shared/contract"
)

const maxApprovers = 10

var position = regexp.MustCompile(`(?s):(\d+):\d+:? (.*)`)

// Parse reads the policy of an agent that has these tools, and whose callers may
// have these attributes. Each error starts with the file, and the line of its rule.
func Parse(file, text string, tools contract.Catalog, attributes []string) (*Policy, error) {
	// Trimmed, so that a rule left unfinished is reported on its own line and not past the end.
	list, err := cedar.NewPolicyListFromBytes(file, []byte(strings.TrimRight(text, "\n")))
	if err != nil {
		return nil, locate(file, err)
	}
	p := &Policy{set: cedar.NewPolicySet(), tools: tools, hash: digest.Of(text)}
	names := newVocabulary(tools, attributes)
	var mistakes []error
	for _, parsed := range list {
		r, err := p.add(parsed)
		if err == nil {
			err = names.check(r)
		}
		if err != nil {
			mistakes = append(mistakes, fmt.Errorf("%s:%d: %w", file, parsed.Position().Line, err))
		}
	}
	return p, errors.Join(mistakes...)
}

// locate moves the line that Cedar mentions to the front of its error.
func locate(file string, err error) error {
	if match := position.FindStringSubmatch(err.Error()); match != nil {
		return fmt.Errorf("%s:%s: not valid Cedar: %s", file, match[1], match[2])
	}
	return fmt.Errorf("%s:1: %w", file, err)
}

func (p *Policy) add(parsed *cedar.Policy) (r rule, err error) {
	r = rule{Policy: parsed, id: cmp.Or(string(parsed.Annotations()["id"]), fmt.Sprintf("line-%d", parsed.Position().Line))}
	if _, named := parsed.Annotations()["id"]; !named && p.set.Get(cedar.PolicyID(r.id)) != nil {
		r.id += fmt.Sprintf("-%d", parsed.Position().Column)
	}
	if !p.set.Add(cedar.PolicyID(r.id), parsed) {
		return r, fmt.Errorf("another rule has the id %q", r.id)
	}
	if err := r.readAnnotations(); err != nil {
		return r, err
	}
	r.tools, err = toolsOf(parsed, slices.Sorted(maps.Keys(p.tools)))
	p.rules = append(p.rules, r)
	return r, err
}

// readAnnotations refuses any that it does not know, since a mistyped @approvers or @confirm would leave a plain permit.
func (r *rule) readAnnotations() (err error) {
	for name, value := range r.Annotations() {
		switch name {
		case "id", "reason":
		case "approvers":
			r.approvers, err = strconv.Atoi(string(value))
			if err != nil || r.approvers < 1 || r.approvers > maxApprovers || r.Effect() == cedar.Forbid {
				return fmt.Errorf(`@approvers goes on a permit, with a number from "1" to "%d"`, maxApprovers)
			}
		case "confirm":
			r.confirm = true
			if (value != "" && value != "true") || r.Effect() == cedar.Forbid {
				return errors.New("@confirm goes on a permit, and takes no value")
			}
		default:
			return fmt.Errorf("unknown annotation @%s; there are @id, @reason, @approvers and @confirm", name)
		}
	}
	return nil
}

func toolsOf(parsed *cedar.Policy, all []string) (tools []string, err error) {
	var actions []cedar.EntityUID
	switch scope := parsed.AST().Action.(type) {
	case ast.ScopeTypeEq:
		actions = []cedar.EntityUID{scope.Entity}
	case ast.ScopeTypeIn:
		actions = []cedar.EntityUID{scope.Entity}
	case ast.ScopeTypeInSet:
		actions = scope.Entities
	default:
		return all, nil
	}
	for _, action := range actions {
		if action.Type != actionType || !slices.Contains(all, string(action.ID)) {
			return nil, fmt.Errorf("%s is not one of the agent's tools %q", action, all)
		}
		tools = append(tools, string(action.ID))
	}
	return tools, nil
}

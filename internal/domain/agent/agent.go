// Package agent loads and validates agent folders.
package agent

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"time"

	"interlock/internal/base/config"
	"interlock/internal/base/digest"
	"interlock/internal/base/link"
	"interlock/internal/domain/ceiling"
	"interlock/internal/domain/model"
	"interlock/internal/domain/policy"
	"interlock/internal/domain/run"
	"interlock/shared/contract"
)

// DefaultApproverRole decides for an agent that names no other role.
const DefaultApproverRole = "approver"

// Agent is one folder, as it is deployed now.
type Agent struct {
	Spec       run.Spec
	Provenance run.Provenance
	Mode       run.Mode
	Tools      contract.Catalog
	Policy     *policy.Policy
	Ceilings   []ceiling.Ceiling
	// AcceptUnbounded has, by tool, the reason why a write may be deployed with nothing to bound it.
	AcceptUnbounded map[string]string
	// LinkHosts are those to which a model may link, whoever gave it the link.
	LinkHosts link.Hosts
	// ApproverRole may decide what policy escalates, within ApprovalTime.
	ApproverRole string
	ApprovalTime time.Duration
	// Retention is how long an ended run keeps its content.
	Retention time.Duration
	Evals     Evals
	// Wording is a hash of the folder's own prompts, which its prompt version names.
	Wording string
}

func load(dir folder, models map[string]traits, catalog contract.Catalog) (Agent, error) {
	if err := dir.checkNames(); err != nil {
		return Agent{}, err
	}
	s, err := loadSettings(dir.files, dir.path("agent.yaml"), models, catalog)
	if err != nil {
		return Agent{}, err
	}
	a := Agent{
		Spec: s.spec(models), Tools: contract.Catalog{}, Ceilings: s.ceilings, Evals: s.Evals.read(s.Model, models),
		ApproverRole: s.Approval.Role, ApprovalTime: time.Duration(s.Approval.Expires), Retention: time.Duration(s.Retention),
		AcceptUnbounded: s.AcceptUnbounded, LinkHosts: s.LinkHosts, Mode: run.Mode(s.Mode),
	}
	toolsHash, err := a.addTools(s, catalog)
	err = errors.Join(err, a.addOutput(dir, s), a.addPrompts(dir, s), a.addPolicy(dir, s))
	if err != nil {
		return Agent{}, err
	}
	a.Provenance = run.Provenance{
		ModelID: s.Model, PromptVersion: string(s.PromptVersion), PromptHash: digest.Of(a.Spec.System), ToolsHash: toolsHash, PolicyHash: a.Policy.Hash(),
	}
	return a, nil
}

func (a *Agent) addTools(s settings, catalog contract.Catalog) (hash string, err error) {
	var contracts []contract.Contract
	for _, tool := range s.Tools {
		c := catalog[tool]
		schema, err := json.Marshal(c.Input)
		if err != nil {
			return "", err
		}
		a.Tools[tool], contracts = c, append(contracts, c)
		a.Spec.Tools = append(a.Spec.Tools, model.Tool{Name: tool, Description: description(c), InputSchema: schema})
		if undo := catalog[contract.UndoOf(tool)]; undo.IsCompensation() {
			a.Tools[undo.Name] = undo // For policy to rule on. The model is not offered it.
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.SubAgents)) {
		a.Spec.Tools = append(a.Spec.Tools, subAgentTool(name, s.SubAgents[name].Purpose))
	}
	if s.HandOff {
		a.Spec.Tools = append(a.Spec.Tools, handOffTool())
	}
	if s.Memory {
		a.Spec.Tools = append(a.Spec.Tools, memoryTools()...)
	}
	if len(a.Spec.Tools) > 0 {
		a.Spec.Tools = append(a.Spec.Tools, contextTools()...)
		a.Spec.Tools = append(a.Spec.Tools, withdrawTool())
	}
	if slices.ContainsFunc(contracts, contract.Contract.Writes) {
		a.Spec.Tools = append(a.Spec.Tools, repeatTool())
	}
	published, err := json.Marshal(contracts)
	return digest.Of(string(published)), err
}

func (a *Agent) addPolicy(dir folder, s settings) error {
	rules, err := config.Text(dir.files, dir.path("policy.cedar"))
	if err != nil && (len(s.Tools) > 0 || !errors.Is(err, fs.ErrNotExist)) {
		return err
	}
	a.Policy, err = policy.Parse(dir.path("policy.cedar"), rules, a.Tools, s.Attributes)
	return err
}

// Package agent loads and validates agent folders.
package agent

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"interlock/shared/ceiling"
	"interlock/shared/config"
	"interlock/shared/contract"
	"interlock/shared/digest"
	"interlock/shared/fault"
	"interlock/shared/model"
	"interlock/shared/policy"
	"interlock/shared/run"
)

// DefaultApproverRole decides for an agent that names no other role.
const DefaultApproverRole = "approver"

// Agent is one folder, as it is deployed now.
type Agent struct {
	Spec       run.Spec
	Provenance run.Provenance
	Tools      contract.Catalog
	Policy     *policy.Policy
	Ceilings   []ceiling.Ceiling
	// ApproverRole may decide what policy escalates, within ApprovalTime.
	ApproverRole string
	ApprovalTime time.Duration
}

// Set is every agent, by the name of its folder.
type Set map[string]Agent

// Get returns an agent, or an error that lists those there are.
func (s Set) Get(name string) (Agent, error) {
	a, ok := s[name]
	if !ok {
		return a, fault.New(fault.Validation, "unknown_agent", "unknown agent %.80q; the agents are %q", name, slices.Sorted(maps.Keys(s)))
	}
	return a, nil
}

// Admit refuses a request for an agent that is not in the set.
func (s Set) Admit(req run.Request) error {
	_, err := s.Get(req.Agent)
	return err
}

// Load reads models.yaml and every folder in agents. A mistake is reported as
// "folder/file:line: cause".
func Load(agents fs.FS, catalog contract.Catalog) (Set, error) {
	models, err := loadModels(agents)
	if err != nil {
		return nil, err
	}
	entries, err := fs.ReadDir(agents, ".")
	if err != nil {
		return nil, err
	}
	set := Set{}
	var mistakes []error
	for _, entry := range entries {
		if name := entry.Name(); entry.IsDir() && !strings.HasPrefix(name, ".") && !strings.HasPrefix(name, "_") {
			set[name], err = load(agents, name, models, catalog)
			mistakes = append(mistakes, err)
		}
	}
	if len(set) == 0 {
		return nil, errors.New("there is no agent folder beside models.yaml")
	}
	return set, errors.Join(mistakes...)
}

func load(files fs.FS, name string, models map[string]model.Prices, catalog contract.Catalog) (Agent, error) {
	settings, err := loadSettings(files, path.Join(name, "agent.yaml"), models, catalog)
	if err != nil {
		return Agent{}, err
	}
	prompt, err := config.Text(files, path.Join(name, "prompt.md"))
	if err != nil {
		return Agent{}, err
	}
	if prompt = strings.TrimSpace(prompt); prompt == "" {
		return Agent{}, fmt.Errorf("%s/prompt.md:1: the prompt is empty", name)
	}
	policyFile := path.Join(name, "policy.cedar")
	rules, err := config.Text(files, policyFile)
	if err != nil {
		return Agent{}, err
	}

	prices := models[settings.Model]
	a := Agent{
		Spec: run.Spec{
			Model: settings.Model, Prices: prices, Cache: prices.CacheRead > 0,
			System: prompt + "\n\n" + model.BoundaryRule, Bounds: settings.Bounds.frozen(),
		},
		Tools: contract.Catalog{}, Ceilings: settings.ceilings,
		ApproverRole: settings.Approval.Role, ApprovalTime: time.Duration(settings.Approval.Expires),
	}
	var contracts []contract.Contract
	for _, tool := range settings.Tools {
		c := catalog[tool]
		schema, err := json.Marshal(c.Input)
		if err != nil {
			return Agent{}, err
		}
		a.Tools[tool], contracts = c, append(contracts, c)
		a.Spec.Tools = append(a.Spec.Tools, model.Tool{Name: tool, Description: c.Description(), InputSchema: schema})
		if undo := catalog[contract.UndoOf(tool)]; undo.IsCompensation() {
			a.Tools[undo.Name] = undo // For policy to rule on. The model is not offered it.
		}
	}
	if a.Policy, err = policy.Parse(policyFile, rules, a.Tools, settings.Attributes); err != nil {
		return Agent{}, err
	}
	published, err := json.Marshal(contracts)
	a.Provenance = run.Provenance{
		ModelID: settings.Model, PromptVersion: string(settings.PromptVersion),
		PromptHash: digest.Of(a.Spec.System), ToolsHash: digest.Of(string(published)), PolicyHash: a.Policy.Hash(),
	}
	return a, err
}

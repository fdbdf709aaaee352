package attest

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"interlock/internal/domain/agent"
	"interlock/internal/domain/exposure"
	"interlock/internal/domain/quota"
	"interlock/shared/fault"
)

const boundIt = "An unbounded write needs a ceiling with per: tenant, or a reason under accept_unbounded in agent.yaml. No override admits it."

// Release is a set of agents as they would be deployed.
type Release struct {
	// ID changes with anything that an attestation is tied to.
	ID string
	// Problems says, by agent, why it is not attested.
	Problems map[string]string
	// Unbounded are the material writes that nothing bounds, and Accepted those of them that their agents accept.
	Unbounded, Accepted []string
	// Remarks are for a reviewer, and stop nothing.
	Remarks []string
}

// Review holds each agent to the attestation in its folder, and to a bound on what it can do unattended.
func Review(files fs.FS, agents agent.Set) (Release, error) {
	r, all := Release{Problems: map[string]string{}}, map[string]Hashes{}
	for _, name := range slices.Sorted(maps.Keys(agents)) {
		var err error
		all[name], err = HashesOf(files, name, agents[name])
		if err != nil {
			return r, err
		}
		switch a, err := Read(files, name); {
		case err != nil:
			r.Problems[name] = err.Error()
		case a == nil:
			r.Problems[name] = "it has no attestation"
		default:
			if flaw := a.flaw(name, all[name], agents[name].Evals); flaw != "" {
				r.Problems[name] = flaw
			} else if a.Endpoint != "" {
				r.Remarks = append(r.Remarks, fmt.Sprintf("%s was evaluated at %s, and not at Bedrock's own endpoint", name, a.Endpoint))
			}
		}
	}
	r.ID = hash(all)[:12]
	quotas, err := quota.Load(files)
	r.Unbounded, r.Accepted = exposure.Review(agents, quotas)
	return r, err
}

// flaw says why an attestation does not hold for an agent as it is now. It is empty if it does.
func (a Attestation) flaw(name string, now Hashes, standard agent.Evals) string {
	if a.Agent != name {
		return fmt.Sprintf("its attestation is that of %.80q", a.Agent)
	}
	if changed := a.Changed(now); len(changed) > 0 {
		return "changed since it was attested: " + strings.Join(changed, ", ")
	}
	return a.Shortfall(standard)
}

// Changed names the parts whose hashes are not the attestation's.
func (a Attestation) Changed(now Hashes) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(now)), func(part string) bool { return now[part] == a.Hashes[part] })
}

// Findings is a line for each problem.
func (r Release) Findings() []string {
	lines := slices.Clone(r.Unbounded)
	for _, name := range slices.Sorted(maps.Keys(r.Problems)) {
		lines = append(lines, name+": "+r.Problems[name])
	}
	return lines
}

// Admit decides a production deploy, and returns what to record of it. An override is the release's ID and a reason.
// It names the release because CloudFormation keeps a parameter's value, and it must not admit the next change too.
func (r Release) Admit(override string) (record string, err error) {
	id, reason, _ := strings.Cut(strings.TrimSpace(override), " ")
	reason = strings.TrimSpace(reason)
	accepted := strings.Join(append([]string{""}, r.Accepted...), "; ")
	overridden := id == r.ID && len(reason) >= agent.MinReason
	switch {
	case len(r.Unbounded) > 0 && (len(r.Problems) == 0 || overridden):
		return "", fault.New(fault.Validation, "unbounded_exposure", "%s. %s", strings.Join(r.Unbounded, "; "), boundIt)
	case len(r.Problems) == 0:
		return fmt.Sprintf("release %s: attested%s", r.ID, accepted), nil
	case overridden:
		return fmt.Sprintf("release %s: NOT ATTESTED; overridden: %s%s", r.ID, reason, accepted), nil
	}
	remedy := fmt.Sprintf(`Run interlock eval, or override with "%s" followed by a reason of at least %d characters.`, r.ID, agent.MinReason)
	if id != "" && id != r.ID {
		remedy = "The override is for another release. " + remedy
	}
	if len(r.Unbounded) > 0 {
		remedy += " " + boundIt
	}
	return "", fault.New(fault.Validation, "not_attested", "%s. %s", strings.Join(r.Findings(), "; "), remedy)
}

package publish

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"interlock/shared/contract"
	"interlock/shared/fault"
	"interlock/shared/tool"
)

// caseFile is case.json, which the case system writes.
type caseFile struct {
	Status   string    `json:"status"`
	Versions []version `json:"versions"`
}

type version struct {
	Number int     `json:"artifact_version"`
	Author string  `json:"author"`
	Checks []check `json:"evidence_checks"`
}

type check struct {
	Name   string `json:"name"`
	Result string `json:"result"`
}

// current is current.json, which tells readers what is published.
type current struct {
	output
	Effect string `json:"effect"`
}

// dossier is all that a decision to publish rests on.
type dossier struct {
	status  string
	version version
	packet  object
	current current
	// currentTag is empty if nothing is published.
	currentTag    string
	region        string
	tenantRegions []string
}

// facts is what policy may rely on.
type facts struct {
	Author     string `json:"author"`
	Waived     int    `json:"waived_checks"`
	Supersedes int    `json:"supersedes"`
}

// pinned binds an approval to the packet's bytes, and to the version that they would replace.
type pinned struct {
	SHA256     string `json:"sha256"`
	CurrentTag string `json:"current_etag,omitempty"`
}

func (d dossier) pin() pinned {
	return pinned{SHA256: fmt.Sprintf("%x", sha256.Sum256(d.packet.data)), CurrentTag: d.currentTag}
}

func (d dossier) plan(in input) tool.Plan {
	var waived []string
	for _, c := range d.version.Checks {
		if c.Result == "waived" {
			waived = append(waived, c.Name)
		}
	}
	pin := d.pin()
	preview := fmt.Sprintf("Publish version %d of %s, by %q, in %s: %d bytes with SHA-256 %s.", in.Version, in.CaseID, d.version.Author, d.region, len(d.packet.data), pin.SHA256)
	if len(waived) > 0 {
		preview += fmt.Sprintf(" Waived checks: %q.", waived)
	}
	if d.current.Version > 0 {
		preview += fmt.Sprintf(" It supersedes version %d.", d.current.Version)
	}
	return tool.Plan{Facts: facts{Author: d.version.Author, Waived: len(waived), Supersedes: d.current.Version}, Preview: preview, Pinned: pin, Refusal: d.refusal()}
}

func (d dossier) refusal() *contract.Error {
	unmet := slices.IndexFunc(d.version.Checks, func(c check) bool { return c.Result != "passed" && c.Result != "waived" })
	switch {
	case !slices.Contains(d.tenantRegions, d.region):
		return tool.Refuse(fault.Usage, "region_not_allowed", fmt.Sprintf("this tenant's packets may not be published in %s", d.region), "")
	case d.status != "awaiting_approval":
		return tool.Refuse(fault.Conflict, "not_awaiting_approval", fmt.Sprintf("the case's status is %.40q, not awaiting_approval", d.status), "")
	case len(d.version.Checks) == 0:
		return tool.Refuse(fault.Conflict, "evidence_incomplete", "this version has had no evidence checks", "")
	case unmet >= 0:
		c := d.version.Checks[unmet]
		return tool.Refuse(fault.Conflict, "evidence_incomplete", fmt.Sprintf("the evidence check %.80q is %.40q", c.Name, c.Result), "")
	case d.current.Version >= d.version.Number:
		return tool.Refuse(fault.Conflict, "superseded", fmt.Sprintf("version %d is already published", d.current.Version), "")
	default:
		return nil
	}
}

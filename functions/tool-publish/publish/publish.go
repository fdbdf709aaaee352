// Package publish is the publish_case_packet tool.
package publish

import (
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"interlock/shared/awsclient"
	"interlock/shared/contract"
	"interlock/shared/tool"
)

type input struct {
	CaseID  string `json:"case_id" pattern:"^[A-Za-z0-9][A-Za-z0-9_-]{0,99}$"`
	Version int    `json:"artifact_version" min:"1" max:"1000000" jsonschema:"The version of the packet, as the user gave it."`
}

type output struct {
	CaseID     string `json:"case_id"`
	Version    int    `json:"artifact_version"`
	Supersedes int    `json:"supersedes,omitempty"`
	Location   string `json:"location"`
	SHA256     string `json:"sha256"`
}

// Tools publishes a case's packet to S3.
func Tools(env tool.Env) []tool.Tool {
	// With the check on, the SDK logs a warning for each object that has no checksum. The tool hashes what it reads.
	p := publisher{env: env, s3: s3.NewFromConfig(awsclient.Once(env.AWS), func(o *s3.Options) { o.DisableLogOutputChecksumValidationSkipped = true })}
	return []tool.Tool{tool.New(tool.Spec[input, output]{
		Name: "publish_case_packet", Version: 1, Owner: "casework", Risk: contract.Material, System: "Amazon S3",
		Purpose: "Publishes one version of a case's packet, once a person has approved that version.",
		Guidance: contract.Guidance{
			Choosing: "Use it only when asked to publish, with the case and version that were named. Never try another version.",
			Reading:  "Give the location, and the version that it supersedes if there is one. If it is refused, say which condition failed.",
		},
		Access: contract.Access{
			Roles: []string{"caseworker"}, Tenancy: contract.ByCaller, ActsAs: contract.AsService, AlwaysApprove: true, NotApprovedBy: []string{"author"},
			Resources: "Objects under the caller's tenant: read in CASES_BUCKET, and written in PACKETS_BUCKET.",
		},
		Data: tool.Data{
			Classification: contract.Confidential, Retention: 7 * 365 * 24 * time.Hour, Network: []string{"Amazon S3 in the stack's region"},
			Residency: "The stack's region, which PUBLISH_REGIONS must list for the tenant. A packet's content reaches neither the model nor the journal.",
		},
		Forbidden: []string{"bucket", "key", "region", "content", "acl"},
		Timeout:   15 * time.Second,
		Effect: &tool.Effect{
			KeyFields: []string{"case_id", "artifact_version"}, Window: 365 * 24 * time.Hour, ResourceField: "case_id",
			DownstreamKey: 365 * 24 * time.Hour, // Both writes are conditional, and a condition does not expire.
			LookUp:        "See whether the case's current.json names the key as its effect.", Settle: 2 * time.Minute,
			Undo:    contract.Undo{By: contract.Superseded, Note: "Publishing a later version supersedes it. A published version never changes."},
			Receipt: contract.Receipt{ID: "location", OldVersion: "supersedes", NewVersion: "artifact_version"},
		},
		Facts: facts{},
		Preconditions: map[string]string{
			"region_not_allowed":    "The tenant's data may be kept in this region.",
			"not_awaiting_approval": "The case is waiting for approval.",
			"evidence_incomplete":   "The version has evidence checks, and each has passed or been waived.",
			"superseded":            "No version as late as this one is current.",
		},
		Prepare: p.prepare, Execute: p.publish, Reconcile: p.find,
	})}
}

package publish

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"interlock/shared/fault"
	"interlock/shared/tool"
)

const currentFile = "current.json"

type publisher struct {
	env tool.Env
	s3  *s3.Client
}

func packetFile(in input) string { return fmt.Sprintf("packets/%d", in.Version) }

// folders returns a case's place in each bucket. The tenant is escaped, so that none can be a folder of another's.
func (p publisher) folders(call tool.Call, in input) (source, target folder, err error) {
	prefix := url.PathEscape(call.Actor.Tenant) + "/" + in.CaseID + "/"
	cases, casesErr := p.env.Require("CASES_BUCKET")
	packets, packetsErr := p.env.Require("PACKETS_BUCKET")
	return folder{p.s3, cases, prefix}, folder{p.s3, packets, prefix}, cmp.Or(casesErr, packetsErr)
}

func (p publisher) gather(ctx context.Context, call tool.Call, in input) (d dossier, target folder, err error) {
	source, target, err := p.folders(call, in)
	if err != nil {
		return d, target, err
	}
	file, _, err := getJSON[caseFile](ctx, source, "case.json")
	i := slices.IndexFunc(file.Versions, func(v version) bool { return v.Number == in.Version })
	if err != nil || i < 0 {
		return d, target, cmp.Or[error](err, tool.NotFound())
	}
	d.status, d.version, d.region = file.Status, file.Versions[i], p.env.AWS.Region
	d.packet, err = source.get(ctx, packetFile(in))
	if err != nil || d.packet.tag == "" {
		return d, target, cmp.Or[error](err, tool.NotFound())
	}
	d.current, d.currentTag, err = getJSON[current](ctx, target, currentFile)
	if err == nil {
		d.tenantRegions, err = p.env.ForTenant("PUBLISH_REGIONS", call.Actor.Tenant)
	}
	return d, target, err
}

func (p publisher) prepare(ctx context.Context, call tool.Call, in input) (tool.Plan, error) {
	d, _, err := p.gather(ctx, call, in)
	return d.plan(in), err
}

// publish writes the packet where it can never be replaced, and then makes it current. A resend takes up where it stopped.
func (p publisher) publish(ctx context.Context, call tool.Call, in input) (output, error) {
	d, target, err := p.gather(ctx, call, in)
	if err != nil {
		return output{}, err
	}
	if refusal := d.refusal(); refusal != nil {
		return output{}, refusal
	}
	approved, err := tool.Pinned[pinned](call)
	if err != nil || approved != d.pin() {
		return output{}, tool.Refuse(fault.Conflict, "changed_since_approval", "the packet, or the version that it would supersede, is not what was approved", "")
	}
	if err := putOnce(ctx, target, packetFile(in), d.packet, call.IdempotencyKey); err != nil {
		return output{}, err
	}
	out := output{CaseID: in.CaseID, Version: in.Version, Supersedes: d.current.Version, Location: target.location(packetFile(in)), SHA256: approved.SHA256}
	pointer, err := json.Marshal(current{out, call.IdempotencyKey})
	if err == nil {
		err = target.put(ctx, currentFile, object{data: pointer, contentType: "application/json", effect: call.IdempotencyKey}, d.currentTag)
	}
	return out, tool.Midway(err)
}

// putOnce accepts that the packet is there already only if it is the same, byte for byte.
func putOnce(ctx context.Context, target folder, name string, packet object, effect string) error {
	packet.effect = effect
	if err := target.put(ctx, name, packet, ""); !errors.Is(err, errChanged) {
		return err
	}
	there, err := target.get(ctx, name)
	if err == nil && !bytes.Equal(there.data, packet.data) {
		return tool.Refuse(fault.Conflict, "version_taken", "other content is already published as this version", "It needs a new version.")
	}
	return err
}

func (p publisher) find(ctx context.Context, call tool.Call, in input) (found tool.Finding[output], err error) {
	_, target, err := p.folders(call, in)
	if err != nil {
		return found, err
	}
	now, _, err := getJSON[current](ctx, target, currentFile)
	if err != nil || now.Effect == call.IdempotencyKey {
		return tool.First([]output{now.output}, err)
	}
	packet, err := target.get(ctx, packetFile(in))
	return tool.Finding[output]{Partly: packet.effect == call.IdempotencyKey}, err
}

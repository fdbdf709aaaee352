package publish_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"interlock/functions/tool-publish/publish"
	"interlock/functions/tool-publish/sandbox"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/test/rig"
	"interlock/shared/tool/standin"
)

const (
	source = "/cases/shop/case-1001/"
	target = "/packets/shop/case-1001/"
)

type publishing struct{ *rig.Function }

func deploy(t *testing.T, settings ...string) publishing {
	return publishing{rig.NewFunction(t, publish.Tools, sandbox.Open, "[publish_case_packet]",
		append([]string{"CASES_BUCKET=cases", "PACKETS_BUCKET=packets", "PUBLISH_REGIONS=shop=us-east-1, bank=eu-west-2"}, settings...)...)}
}

func (p publishing) ask(id string, version int) run.View {
	return p.Ask("publish_case_packet", fmt.Sprintf(`{"case_id":%q,"artifact_version":%d}`, id, version))
}

func (p publishing) approve(asked run.Approval) run.View {
	p.Decide(asked, run.Approve)
	return p.Settle(asked.RunID)
}

func (p publishing) change(file, from, to string) {
	p.Behind("PUT "+source+file, strings.ReplaceAll(p.Behind("GET "+source+file, ""), from, to))
}

func TestALaterVersionSupersedesAndNoneChanges(t *testing.T) {
	t.Parallel()
	p := deploy(t)
	first, second := p.WantWaiting(p.ask("case-1001", 1)), p.WantWaiting(p.ask("case-1001", 2)) // Policy permits everything.
	p.approve(first)
	p.WantResults(`"location":"s3:/` + target + `packets/1"`)

	again := p.WantWaiting(p.approve(second)) // It was approved as a first publication.
	if !strings.Contains(again.Preview, `Waived checks: ["signatures"]. It supersedes version 1.`) {
		t.Errorf("the approver is shown %q", again.Preview)
	}
	p.approve(again)
	p.WantResults(`"supersedes":1`)
	p.WantEffects("wrote "+target+"packets/1", "wrote "+target+"current.json", "wrote "+target+"packets/2", "wrote "+target+"current.json")
	if old, now := p.Behind("GET "+target+"packets/1", ""), p.Behind("GET "+target+"current.json", ""); old != "The first packet." || !strings.Contains(now, `"artifact_version":2`) {
		t.Errorf("version 1 is %q, and current.json is %s", old, now)
	}
}

func TestPreconditions(t *testing.T) {
	t.Parallel()
	for want, prepare := range map[string]func(publishing) run.View{
		`status is \"draft\"`:       func(p publishing) run.View { return p.ask("case-1002", 1) },
		`\"sources\" is \"failed\"`: func(p publishing) run.View { return p.ask("case-1001", 3) },
		`is \"pending\"`: func(p publishing) run.View {
			p.change("case.json", "waived", "pending")
			return p.ask("case-1001", 1)
		},
		"no evidence checks": func(p publishing) run.View {
			p.change("case.json", "evidence_checks", "other")
			return p.ask("case-1001", 1)
		},
		"unreadable_case": func(p publishing) run.View {
			p.change("case.json", "{", "")
			return p.ask("case-1001", 1)
		},
		"not_found":         func(p publishing) run.View { return p.ask("case-1001", 4) },
		"no such resource":  func(p publishing) run.View { return p.ask("case-9", 1) },
		"invalid_arguments": func(p publishing) run.View { return p.ask("../bank/case-1", 1) },
		"too_large": func(p publishing) run.View {
			p.change("packets/1", "first", strings.Repeat("a", 25<<20))
			return p.ask("case-1001", 1)
		},
		"version 2 is already": func(p publishing) run.View {
			p.Behind("PUT "+target+"current.json", `{"artifact_version":2}`)
			return p.ask("case-1001", 1)
		},
		"not_awaiting_approval": func(p publishing) run.View {
			asked := p.WantWaiting(p.ask("case-1001", 1))
			p.change("case.json", "awaiting_approval", "withdrawn")
			return p.approve(asked)
		},
	} {
		p := deploy(t)
		p.WantEnd(prepare(p), run.FinalAnswer, "")
		p.WantResults(want)
		if len(p.Writes()) > 0 {
			t.Errorf("%s: S3 was sent %q", want, p.Writes())
		}
	}
	p := deploy(t, "PUBLISH_REGIONS=shop=eu-west-2, bank=us-east-1")
	p.ask("case-1001", 1)
	p.WantResults("region_not_allowed")
}

func TestTheApprovalIsForTheseBytes(t *testing.T) {
	t.Parallel()
	p := deploy(t)
	asked := p.WantWaiting(p.ask("case-1001", 1))
	p.change("packets/1", "first", "altered")
	again := p.WantWaiting(p.approve(asked))

	p.At(func(point rig.Point) bool {
		if point == rig.BeforeLedger { // After the gate has looked for the last time.
			p.change("packets/1", "altered", "swapped")
		}
		return false
	})
	p.approve(again)
	p.WantResults("changed_since_approval")
	if len(p.Writes()) > 0 || again.Digest == asked.Digest {
		t.Errorf("S3 was sent %q", p.Writes())
	}
}

func TestTheAuthorCannotApprove(t *testing.T) {
	t.Parallel()
	p, author := deploy(t), rig.Approver(1)
	author.ID = "author-1"
	asked := p.WantWaiting(p.ask("case-1001", 1))
	p.Cast(author, asked, views.Ballot{Choice: run.Approve}, http.StatusForbidden, "self_approval")

	p.change("case.json", "author-1", rig.Approver(1).ID)
	p.WantWaiting(p.approve(asked))
}

func TestWritesAreConditional(t *testing.T) {
	t.Parallel()
	p := deploy(t)
	p.Behind("PUT "+target+"packets/1", "Something else.")
	p.approve(p.WantWaiting(p.ask("case-1001", 1)))
	p.WantResults("version_taken")

	t.Log("Someone else publishes between the tool's two writes.")
	p.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodPut && strings.HasSuffix(r.URL.Path, "current.json") {
			p.Behind("PUT "+target+"current.json", `{"artifact_version":7}`)
		}
		return false
	})
	p.WantEnd(p.approve(p.WantWaiting(p.ask("case-1001", 2))), run.NeedsHuman, "outcome_unknown")
	if one, now := p.Behind("GET "+target+"packets/1", ""), p.Behind("GET "+target+"current.json", ""); one != "Something else." || now != `{"artifact_version":7}` {
		t.Errorf("version 1 is %q, and current.json is %s", one, now)
	}
}

func TestADownloadThatFailsItsChecksumIsNotUsed(t *testing.T) {
	t.Parallel()
	for _, damaged := range [][]int{{1}, {3}, {1, 2, 3}} { // The packet is read for the approver, at the gate again, and to be published.
		p, reads := deploy(t), 0
		p.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
			if r.URL.Path != source+"packets/1" {
				return false
			}
			reads++
			answer := httptest.NewRecorder()
			p.Sandbox.ServeHTTP(answer, r)
			if slices.Contains(damaged, reads) {
				answer.Body.Bytes()[0] ^= 1
			}
			standin.Relay(w, answer)
			return true
		})
		p.approve(p.WantWaiting(p.ask("case-1001", 1)))
		if published := p.Behind("GET "+target+"packets/1", ""); published != "The first packet." {
			t.Errorf("with the reads %v damaged, S3 has %q", damaged, published)
		}
	}
}

package agent

import (
	"regexp"
	"slices"
	"strconv"
	"time"

	"interlock/internal/base/config"
	"interlock/internal/base/link"
	"interlock/internal/base/redact"
	"interlock/internal/domain/model"
)

// A run's record of its request outlives its content, so even the least retention lets no redelivery start it again.
const (
	day                        = config.Duration(24 * time.Hour)
	minRetention, maxRetention = day, 3650 * day
)

// DefaultRetention is also that of a run whose agent is gone.
const DefaultRetention = time.Duration(90 * day)

var (
	guardrailID      = regexp.MustCompile(`^([a-z0-9]+|arn:aws[\w-]*:bedrock:[a-z0-9-]+:\d{12}:guardrail/[a-z0-9]+)$`)
	guardrailVersion = regexp.MustCompile(`^[1-9]\d{0,7}$`)
)

type guardrailSettings struct {
	ID      config.Verbatim `yaml:"id"`
	Version config.Verbatim `yaml:"version"`
}

func (g *guardrailSettings) frozen() *model.GuardrailRef {
	if g == nil {
		return nil
	}
	return &model.GuardrailRef{ID: string(g.ID), Version: string(g.Version)}
}

// personal is every kind, unless the agent lists some, or gives [] for none.
func (s settings) personal() []redact.Kind {
	if s.PersonalData == nil {
		return redact.Kinds()
	}
	return slices.Compact(slices.Sorted(slices.Values(*s.PersonalData)))
}

func (s settings) checkGovernance(doc *config.Document) {
	config.Within(doc, s.Retention, minRetention, maxRetention, "retention")
	for _, kind := range s.personal() {
		if !slices.Contains(redact.Kinds(), kind) {
			doc.Report([]string{"personal_data"}, "%q is not a kind of personal data; the kinds are %q", kind, redact.Kinds())
		}
	}
	for i, host := range s.LinkHosts {
		if !link.Valid(host) {
			doc.Report([]string{"link_hosts", strconv.Itoa(i)}, `%.80q is no host; write one such as help.example.com or "*.example.com", with no scheme, port or path`, host)
		}
	}
	if g := s.Guardrail.frozen(); g != nil && !guardrailID.MatchString(g.ID) {
		doc.Report([]string{"guardrail", "id"}, "%q is not a guardrail's ID or ARN", g.ID)
	} else if g != nil && !guardrailVersion.MatchString(g.Version) {
		doc.Report([]string{"guardrail", "version"}, "the version is %q; pin a numbered one, since a draft can change under you", g.Version)
	}
}

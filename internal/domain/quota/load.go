package quota

import (
	"errors"
	"io/fs"
	"math"
	"slices"
	"strconv"
	"time"

	"interlock/internal/base/config"
)

// maxQuotas keeps a commit's counts inside its transaction.
const maxQuotas = 8

type entry struct {
	Runs          *config.Whole   `yaml:"runs"`
	ToolCalls     *config.Whole   `yaml:"tool_calls"`
	ModelUSD      *float64        `yaml:"model_usd"`
	QueuedRuns    *config.Whole   `yaml:"queued_runs"`
	OpenApprovals *config.Whole   `yaml:"open_approvals"`
	Per           config.Duration `yaml:"per"`
}

// Load reads limits.yaml, if there is one, and adds the built-in quotas that it does not replace.
func Load(agents fs.FS) (Set, error) {
	set, err := read(agents)
	for _, q := range builtIn() {
		if !slices.ContainsFunc(set, q.sameCount) {
			set = append(set, q)
		}
	}
	return set, err
}

func read(agents fs.FS) (Set, error) {
	var file struct {
		User   []entry `yaml:"user"`
		Tenant []entry `yaml:"tenant"`
	}
	doc, err := config.YAML(agents, "limits.yaml", &file)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, config.ErrEmpty) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var set Set
	for i, written := range slices.Concat(file.User, file.Tenant) {
		tenant, at := i >= len(file.User), []string{"user", strconv.Itoa(i)}
		if tenant {
			at = []string{"tenant", strconv.Itoa(i - len(file.User))}
		}
		q := written.read(doc, at)
		q.Tenant = tenant
		if slices.ContainsFunc(set, q.sameCount) {
			doc.Report(at, "there is already a limit on %s%s", q.Measure, per(q.Window))
		}
		if tenant && q.Measure.momentary() {
			doc.Report(at, "%s is a limit on each user, so it goes under user", q.Measure)
		}
		set = append(set, q)
		if len(set) == maxQuotas+1 {
			doc.Report(at, "there can be at most %d limits", maxQuotas)
		}
	}
	return set, doc.Mistakes()
}

func (e entry) read(doc *config.Document, at []string) Quota {
	key := func(name Measure) []string { return slices.Concat(at, []string{string(name)}) }
	q, measures := Quota{Window: time.Duration(e.Per)}, 0
	for measure, limit := range map[Measure]*config.Whole{Runs: e.Runs, ToolCalls: e.ToolCalls, QueuedRuns: e.QueuedRuns, OpenApprovals: e.OpenApprovals} {
		if limit != nil {
			q.Measure, q.Limit, measures = measure, int64(*limit), measures+1
			config.Within(doc, q.Limit, 1, measure.most(), key(measure)...)
		}
	}
	if e.ModelUSD != nil {
		q.Measure, q.Limit, measures = Spend, int64(math.Round(*e.ModelUSD*1e6)), measures+1
		config.Within(doc, *e.ModelUSD, 0.000001, 1e9, key(Spend)...)
	}
	switch {
	case measures != 1:
		doc.Report(at, "a limit needs exactly one of runs, tool_calls, model_usd, queued_runs and open_approvals")
	case !q.Measure.momentary():
		config.Within(doc, q.Window, time.Second, 31*24*time.Hour, key("per")...)
	case q.Window != 0:
		doc.Report(key("per"), "%s counts what a user has at one moment, so it takes no per", q.Measure)
	}
	return q
}

func (m Measure) momentary() bool { return m == QueuedRuns || m == OpenApprovals }

// most is low for what is counted by reading each one.
func (m Measure) most() int64 {
	switch m {
	case OpenApprovals:
		return 1000
	case QueuedRuns:
		return 10_000
	default:
		return 1_000_000_000_000
	}
}

func per(window time.Duration) string {
	if window == 0 {
		return ""
	}
	return " per " + window.String()
}

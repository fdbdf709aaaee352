package quota

import (
	"errors"
	"io/fs"
	"math"
	"slices"
	"strconv"
	"time"

	"interlock/shared/config"
)

// maxQuotas keeps a commit's counts inside its transaction.
const maxQuotas = 8

type entry struct {
	Runs      *config.Whole   `yaml:"runs"`
	ToolCalls *config.Whole   `yaml:"tool_calls"`
	ModelUSD  *float64        `yaml:"model_usd"`
	Per       config.Duration `yaml:"per"`
}

// Load reads limits.yaml. Without that file there are no quotas.
func Load(agents fs.FS) (Set, error) {
	var file struct {
		User   []entry `yaml:"user"`
		Tenant []entry `yaml:"tenant"`
	}
	doc, err := config.YAML(agents, "limits.yaml", &file)
	if errors.Is(err, fs.ErrNotExist) {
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
		if slices.ContainsFunc(set, func(o Quota) bool { return o.Tenant == tenant && o.Measure == q.Measure && o.Window == q.Window }) {
			doc.Report(at, "there is already a limit on %s per %s", q.Measure, q.Window)
		}
		if set = append(set, q); len(set) == maxQuotas+1 {
			doc.Report(at, "there can be at most %d limits", maxQuotas)
		}
	}
	return set, doc.Mistakes()
}

func (e entry) read(doc *config.Document, at []string) Quota {
	key := func(name Measure) []string { return slices.Concat(at, []string{string(name)}) }
	q, measures := Quota{Window: time.Duration(e.Per)}, 0
	for measure, limit := range map[Measure]*config.Whole{Runs: e.Runs, ToolCalls: e.ToolCalls} {
		if limit != nil {
			q.Measure, q.Limit, measures = measure, int64(*limit), measures+1
			config.Within(doc, q.Limit, 1, 1_000_000_000_000, key(measure)...)
		}
	}
	if e.ModelUSD != nil {
		q.Measure, q.Limit, measures = Spend, int64(math.Round(*e.ModelUSD*1e6)), measures+1
		config.Within(doc, *e.ModelUSD, 0.000001, 1e9, key(Spend)...)
	}
	if measures != 1 {
		doc.Report(at, "a limit needs exactly one of runs, tool_calls and model_usd")
	}
	config.Within(doc, q.Window, time.Second, 31*24*time.Hour, key("per")...)
	return q
}

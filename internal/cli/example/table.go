package example

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"time"

	"github.com/goccy/go-yaml/ast"

	"interlock/internal/base/config"
	"interlock/internal/domain/agent"
	"interlock/internal/domain/origin"
	"interlock/internal/domain/policy"
	"interlock/internal/domain/run"
	"interlock/shared/actor"
)

const tableFile = "policy.examples.yaml"

type row struct {
	Name          string                   `yaml:"name"`
	Caller        actor.Actor              `yaml:"caller"`
	Tool          string                   `yaml:"tool"`
	Arguments     object                   `yaml:"arguments"`
	Facts         object                   `yaml:"facts"`
	Origin        map[string]origin.Origin `yaml:"origin"`
	Mentions      map[string]origin.Origin `yaml:"mentions"`
	ReadUntrusted *bool                    `yaml:"read_untrusted"`
	Repeats       []string                 `yaml:"repeats_untrusted"`
	Spent         map[string]config.Whole  `yaml:"spent"`
	At            instant                  `yaml:"at"`
	Age           config.Duration          `yaml:"age"`

	Expect    run.Verdict  `yaml:"expect"`
	Rules     *[]string    `yaml:"rules"`
	Approvers config.Whole `yaml:"approvers"`
	Confirm   bool         `yaml:"confirm"`
}

// object is shaped by a tool's schema, and so has no Go type.
type object map[string]any

// instant is written in RFC 3339.
type instant time.Time

func (i *instant) UnmarshalYAML(node ast.Node) error {
	return config.Scalar(node, i, "a time such as 2027-01-31T09:00:00Z", func(text string) (instant, error) {
		parsed, err := time.Parse(time.RFC3339, text)
		return instant(parsed), err
	})
}

func (r row) call(now time.Time) (c Call, err error) {
	at := cmp.Or(time.Time(r.At), now)
	trace := origin.Trace{Origins: r.Origin, Mentions: r.Mentions, TrustedOnly: r.ReadUntrusted != nil && !*r.ReadUntrusted}
	c = Call{Spent: map[string]int64{}, Repeats: r.Repeats, Question: policy.Question{
		Actor: r.Caller, Tool: r.Tool, Arguments: json.RawMessage("{}"), Trace: trace, Now: at, RequestedAt: at.Add(-time.Duration(r.Age)),
	}}
	for name, spent := range r.Spent {
		c.Spent[name] = int64(spent)
	}
	if r.Arguments != nil {
		c.Arguments, err = json.Marshal(r.Arguments)
	}
	if r.Facts != nil && err == nil {
		c.Facts, err = json.Marshal(r.Facts)
	}
	return c, err
}

func (r row) check(a agent.Agent, now time.Time) error {
	if r.Name == "" || !slices.Contains([]run.Verdict{run.Allow, run.Deny, run.Escalate}, r.Expect) {
		return errors.New(`an example needs a name, and expect must be "allow", "deny" or "escalate"`)
	}
	call, err := r.call(now)
	if err != nil {
		return err
	}
	got, err := call.Explain(a)
	switch {
	case err != nil:
		return err
	case got.Verdict != r.Expect:
		return fmt.Errorf("expected %s, got %s: %s", r.Expect, got.Verdict, got.Reason)
	case r.Rules != nil && !slices.Equal(slices.Sorted(slices.Values(*r.Rules)), slices.Sorted(slices.Values(got.Rules))):
		return fmt.Errorf("expected the rules %q, got %q", *r.Rules, got.Rules)
	case r.Confirm != got.Confirm:
		return fmt.Errorf("expected confirm: %t, got %t", r.Confirm, got.Confirm)
	case r.Approvers != 0 && int(r.Approvers) != got.Approvers:
		return fmt.Errorf("expected %d approvers, got %d", r.Approvers, got.Approvers)
	default:
		return nil
	}
}

// Check runs the table beside an agent's policy, if there is one, and returns how many examples it has.
func Check(agents fs.FS, name string, a agent.Agent, now time.Time) (int, error) {
	var rows []row
	doc, err := config.YAML(agents, path.Join(name, tableFile), &rows)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	for i, r := range rows {
		if err := r.check(a, now); err != nil {
			doc.Report([]string{strconv.Itoa(i)}, "%q: %v", r.Name, err)
		}
	}
	return len(rows), doc.Mistakes()
}

// Find returns the call of one of an agent's examples.
func Find(agents fs.FS, name, example string, now time.Time) (Call, error) {
	var rows []row
	if _, err := config.YAML(agents, path.Join(name, tableFile), &rows); err != nil {
		return Call{}, err
	}
	var names []string
	for _, r := range rows {
		names = append(names, r.Name)
		if r.Name == example {
			return r.call(now)
		}
	}
	return Call{}, fmt.Errorf("there is no example %q; there are %q", example, names)
}

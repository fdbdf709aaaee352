package stack

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"interlock/internal/test/testkit"
)

// Namespace is that of a stack's own metrics, as the template spells it.
const Namespace = "Interlock/${AWS::StackName}"

// Alarm is an AWS::CloudWatch::Alarm.
type Alarm struct {
	AlarmDescription, Namespace, MetricName string
	AlarmActions                            []string
	Dimensions                              []struct{ Name string }
}

var search = regexp.MustCompile(`^SEARCH\('\{"` + regexp.QuoteMeta(Namespace) + `",(\w+)\} MetricName="(\w+)"', '\w+', \d+\)$`)

// Metrics returns each of its own that an alarm or the dashboard reads: its name, and then any dimension's.
func (template Template) Metrics(t testing.TB) (series []string) {
	add := func(namespace string, names ...string) {
		if namespace == Namespace {
			series = append(series, strings.Join(names, " "))
		} else if !strings.HasPrefix(namespace, "AWS/") {
			t.Errorf("nothing emits to %s", namespace)
		}
	}
	for _, id := range template.Of("AWS::CloudWatch::Alarm") {
		alarm := Properties[Alarm](t, template, id)
		names := []string{alarm.MetricName}
		for _, dimension := range alarm.Dimensions {
			names = append(names, dimension.Name)
		}
		add(alarm.Namespace, names...)
	}
	body := Properties[struct{ DashboardBody string }](t, template, "Dashboard").DashboardBody
	for _, widget := range testkit.Decode[struct {
		Widgets []struct{ Properties struct{ Metrics []Raw } }
	}](t, []byte(body)).Widgets {
		for _, line := range widget.Properties.Metrics {
			if plain := []string{}; json.Unmarshal(line, &plain) == nil {
				add(plain[0], plain[1:]...)
			} else if found := search.FindStringSubmatch(testkit.Decode[[]struct{ Expression string }](t, line)[0].Expression); found != nil {
				add(Namespace, found[2], found[1])
			} else {
				t.Errorf("the dashboard has %s, which this cannot read", line)
			}
		}
	}
	return series
}

package console

import (
	"cmp"
	"encoding/json"
	"fmt"
	"html/template"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"interlock/internal/cli/figure"
	"interlock/internal/cli/review"
	"interlock/internal/domain/ceiling"
	"interlock/internal/domain/run"
	"interlock/shared/contract"
)

func formats(now func() time.Time, operator bool) template.FuncMap {
	return template.FuncMap{
		"dollars": figure.Dollars, "millis": figure.Millis, "tone": tone, "json": spaced, "join": strings.Join, "sentence": sentence,
		"balance": review.Balance, "tally": review.Tally, "answer": answer, "options": optionsOf, "instant": instant,
		"operator": func() bool { return operator },
		"ago":      func(t time.Time) string { return ago(now(), t) },
		"last":     func(texts []string) string { return texts[len(texts)-1] },
		"closes":   func(a run.Approval) time.Time { return cmp.Or(a.ClosesAt, a.ExpiresAt) },
		"amount": func(minor int64, currency string) contract.Amount {
			return contract.Amount{Minor: minor, Currency: currency}
		},
		"nearly": func(limit int64) int64 { return limit * 4 / 5 },
		"per":    func(per string) string { return strings.TrimPrefix(per, ceiling.PerAttribute) },
		"query":  func(values url.Values) template.URL { return template.URL("?" + values.Encode()) },
		// only gives a value to the one of several forms that was sent.
		"only": func(sent, form, value string) string { return map[bool]string{true: value}[sent == form] },
	}
}

func instant(t time.Time) string { return t.UTC().Format(time.DateTime) + " UTC" }

func ago(now, t time.Time) string {
	switch since := max(0, now.Sub(t)); {
	case since < time.Minute:
		return fmt.Sprint(since.Truncate(time.Second), " ago")
	case since < 24*time.Hour:
		return strings.TrimSuffix(since.Truncate(time.Minute).String(), "0s") + " ago"
	default:
		return t.UTC().Format("2 Jan 15:04")
	}
}

// answer says who decided what, when and why.
func answer(d run.Decision) string {
	words := map[run.Choice]string{
		run.Approve: "approved it", run.Reject: "rejected it", run.Edit: "edited it", run.Happened: "said that it happened", run.DidNotHappen: "said that it did not happen",
	}
	if d.Choice == run.Approve && len(d.ApprovedBy) > 1 {
		d.By = strings.Join(d.ApprovedBy, " and ")
	}
	said := fmt.Sprintf("%s %s at %s", d.By, words[d.Choice], instant(d.At))
	if d.Reason == "" {
		return said + "."
	}
	return said + ": " + d.Reason
}

// options are those of a list to choose from.
type options struct {
	Values []string
	Chosen string
}

// optionsOf takes a slice of any kind of string, and adds what is chosen if that is not among them.
func optionsOf(values any, chosen string) options {
	o := options{Chosen: chosen}
	for _, value := range reflect.ValueOf(values).Seq2() {
		o.Values = append(o.Values, value.String())
	}
	if chosen != "" && !slices.Contains(o.Values, chosen) {
		o.Values = append(o.Values, chosen)
	}
	return o
}

// tone is the class that colours an outcome.
func tone(outcome any) string {
	switch fmt.Sprint(outcome) {
	case "final_answer", "SUCCEEDED", "ALREADY_APPLIED", "allow", "approve", "succeeded", "happened":
		return "good"
	case "waiting", "escalate", "UNCERTAIN", "needs_human", "handed_off", "open", "edit", "uncertain", "already_applied", "pending", "shadow", "shadowed", "SHADOWED":
		return "wait"
	case "queued", "running", "tool_use", "end_turn", "summary", "cancelled", "withdrawn", "abandoned", "PREVIEWED", "undone", "did_not_happen":
		return "plain"
	default:
		return "bad"
	}
}

// spaced is JSON for people, with <, > and & as themselves. The template escapes them.
func spaced(value any) (string, error) {
	raw, err := json.Marshal(value)
	if err == nil {
		raw, err = jsontext.AppendFormat(nil, raw, jsontext.SpaceAfterColon(true), jsontext.SpaceAfterComma(true), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	}
	return string(raw), err
}

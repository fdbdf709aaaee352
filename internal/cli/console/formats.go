package console

import (
	"cmp"
	"encoding/json"
	"fmt"
	"html/template"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"interlock/internal/cli/figure"
	"interlock/internal/domain/run"
)

func formats(now func() time.Time) template.FuncMap {
	return template.FuncMap{
		"dollars": figure.Dollars, "tone": tone, "json": spaced, "join": strings.Join,
		"last":    func(texts []string) string { return texts[len(texts)-1] },
		"closes":  func(a run.Approval) time.Time { return cmp.Or(a.ClosesAt, a.ExpiresAt) },
		"millis":  func(ms int64) string { return figure.Duration(time.Duration(ms) * time.Millisecond) },
		"instant": func(t time.Time) string { return t.UTC().Format(time.DateTime) + " UTC" },
		"ago": func(t time.Time) string {
			if since := max(0, now().Sub(t)); since < time.Minute {
				return fmt.Sprint(since.Truncate(time.Second), " ago")
			} else if since < 24*time.Hour {
				return strings.TrimSuffix(since.Truncate(time.Minute).String(), "0s") + " ago"
			}
			return t.UTC().Format("2 Jan 15:04")
		},
	}
}

// tone is the class that colours an outcome.
func tone(outcome any) string {
	switch fmt.Sprint(outcome) {
	case "final_answer", "SUCCEEDED", "ALREADY_APPLIED", "allow", "approve", "succeeded":
		return "good"
	case "waiting", "escalate", "UNCERTAIN", "needs_human", "handed_off", "open", "edit", "uncertain", "already_applied", "pending":
		return "wait"
	case "queued", "running", "tool_use", "end_turn", "summary", "cancelled", "withdrawn", "abandoned", "PREVIEWED":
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

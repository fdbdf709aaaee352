package progress_test

import (
	"log/slog"
	"strings"
	"testing"

	"interlock/internal/cli/progress"
	"interlock/internal/domain/model"
	"interlock/internal/domain/views"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

func TestAnOutageTakesOneLine(t *testing.T) {
	t.Parallel()
	var out strings.Builder
	see := progress.Printer(&out)
	for range 2 {
		for range 9 {
			see(0, views.FeedEvent{Type: "model_asked"})
			see(0, views.FeedEvent{Type: "model_failed", Error: fault.New(fault.Infrastructure, "model_throttled", "busy")})
		}
		see(0, views.FeedEvent{Type: "model_asked"})
		see(0, views.FeedEvent{Type: "model_replied", Calls: []model.ToolUse{{Name: "pay"}}})
		for range 9 {
			see(0, views.FeedEvent{Type: "call_deferred", Call: 1, Outcome: &contract.Outcome{Status: contract.Rejected}})
		}
	}
	if got := out.String(); strings.Count(got, "\n") != 8 || strings.Count(got, "model_throttled") != 2 || !strings.Contains(got, "step 2\n") {
		t.Errorf("two steps printed:\n%s", got)
	}
}

func TestAWarningIsGivenOnceForEachCause(t *testing.T) {
	t.Parallel()
	var out strings.Builder
	log := progress.WarnOnce(slog.New(slog.NewTextHandler(&out, nil)))
	for _, code := range []string{"a", "a", "b"} {
		log.With("run_id", "r").Warn("failed", "code", code)
		log.Error("broken")
	}
	if got := out.String(); strings.Count(got, "failed") != 2 || strings.Count(got, "broken") != 3 {
		t.Errorf("it logged:\n%s", got)
	}
}

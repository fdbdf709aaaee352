package telemetry

import (
	"slices"
	"strings"
	"time"

	"interlock/internal/base/metric"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views/trace"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// measure returns the metrics of a span that has ended. docs/observing.md lists them.
func measure(s trace.Span) []metric.Record {
	by := func(dimension, label string, values ...metric.Value) metric.Record {
		return metric.Record{Dimension: dimension, Label: label, RunID: s.RunID, Values: values}
	}
	switch {
	case s.Kind == trace.Run && s.DelegatedBy == "": // A sub-agent's work is counted in its parent's task.
		return []metric.Record{by("Agent", s.Agent, task(s)...), by("Reason", s.Outcome, metric.Of("RunsEnded", 1))}
	case s.Kind == trace.Model:
		return []metric.Record{by("Agent", s.Agent, modelCall(s)...)}
	case s.Kind == trace.Queue:
		return []metric.Record{by("", "", metric.Took("QueueWait", s.Duration(s.End)))}
	default:
		return []metric.Record{by("Tool", s.Tool, toolUse(s)...)}
	}
}

func task(s trace.Span) []metric.Value {
	reason := run.Reason(s.Outcome)
	return []metric.Value{
		metric.Flag("TaskSuccess", reason == run.FinalAnswer),
		metric.Of("TaskSteps", s.Usage.Steps),
		metric.Cost("TaskCost", s.Usage.CostMicroUSD),
		metric.Flag("TaskIntervention", s.Intervened),
		metric.Took("TaskLatency", time.Duration(s.Usage.ActiveMS)*time.Millisecond),
		metric.Flag("TaskErrors", reason == run.Failed || reason == run.InvalidOutput || reason == run.NeedsHuman),
		metric.Flag("LimitHits", reason == run.StepLimit || reason == run.TimeLimit || reason == run.Stalled),
		metric.Flag("BudgetAborts", reason == run.CostLimit),
	}
}

func modelCall(s trace.Span) []metric.Value {
	if s.Outcome == "" {
		return []metric.Value{metric.Flag("ModelErrors", true)}
	}
	return []metric.Value{
		metric.Flag("ModelErrors", false),
		metric.Took("ModelLatency", s.Duration(s.End)),
		metric.Of("InputTokens", s.Usage.Input),
		metric.Of("OutputTokens", s.Usage.Output),
		metric.Of("CacheReadTokens", s.Usage.CacheRead),
		metric.Of("CacheWriteTokens", s.Usage.CacheWrite),
	}
}

func toolUse(s trace.Span) []metric.Value {
	switch status, choice := contract.Status(s.Outcome), run.Choice(s.Outcome); s.Kind {
	case trace.Call:
		return toolCall(s)
	case trace.Attempt:
		values := []metric.Value{metric.Took("ToolLatency", s.Duration(s.End))}
		if s.Reconciles {
			return append(values, reconciled(status)...)
		}
		return append(values, once("UncertainEffects", status == contract.Uncertain)...)
	case trace.Referral:
		return reconciled(status)
	case trace.Approval:
		if s.Name == trace.Confirmation { // These metrics and their alarm are about approvers.
			return nil
		}
		if choice != run.Approve && choice != run.Reject && choice != run.Edit {
			return once("ApprovalsExpired", choice == run.Expire)
		}
		return []metric.Value{metric.Flag("ApprovalRejections", choice != run.Approve), metric.Took("ApprovalWait", s.Duration(s.End))}
	default:
		return nil
	}
}

func toolCall(s trace.Span) []metric.Value {
	status := contract.Status(s.Outcome)
	denied := s.Code == fault.CodeDenied || s.Code == fault.CodeNotPermitted
	// A call that people or policy turned down, or that was never made, is no fault of the tool's.
	declined := denied || s.Code == fault.CodeSkipped || s.Code == fault.CodeShadowed || strings.HasPrefix(s.Code, "approval_")
	return slices.Concat([]metric.Value{
		metric.Of("ToolRequests", 1),
		metric.Flag("ToolSuccesses", s.Code == ""),
		metric.Flag("ToolErrors", s.Code != "" && !declined),
		metric.Cost("ToolCost", s.Usage.CostMicroUSD),
		metric.Of("ToolRetries", s.Retries),
	},
		once("ToolDenials", denied),
		once("ToolDedupes", status == contract.AlreadyApplied),
		once("CredentialFailures", slices.Contains([]string{"downstream_credentials", "secret_unavailable", "credentials_unavailable"}, s.Code)),
		once("EffectsReferred", status == contract.Uncertain),
	)
}

func reconciled(status contract.Status) []metric.Value {
	return slices.Concat(
		once("ReconciledApplied", contract.Outcome{Status: status}.Applied()), once("ReconciledNotApplied", status == contract.Rejected))
}

// once leaves out a zero, since a metric is billed only for the hours in which it is sent.
func once(name string, happened bool) []metric.Value {
	if !happened {
		return nil
	}
	return []metric.Value{metric.Of(name, 1)}
}

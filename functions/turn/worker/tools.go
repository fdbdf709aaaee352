package worker

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"interlock/internal/domain/core"
	"interlock/internal/domain/run"
	"interlock/shared/contract"
	"interlock/shared/fault"
)

// invokeOverhead allows for a tool's cold start and its ledger.
const invokeOverhead = 10 * time.Second

// dispatch takes granted calls to their tools. The gate left a fresh grant what time it could, so that is not handed over.
func (d *driver) dispatch(ctx context.Context, op contract.Op, calls []*run.Call, fresh bool) error {
	timeout, ok := d.life.grant(d.timeFor(calls...))
	if !ok && (!fresh || timeout <= 0) {
		return d.handOver(ctx)
	}
	if err := d.hold(ctx); err != nil {
		return err
	}
	answers := concurrently(ctx, timeout, calls, func(ctx context.Context, call *run.Call) core.Answer {
		return d.invoke(ctx, d.run.State.RequestUnder(op, call))
	})
	d.step(core.Answered{Calls: calls, Answers: answers})
	return nil
}

// timeFor allows each call's tool a look-up and then the effect.
func (w *Worker) timeFor(calls ...*run.Call) time.Duration {
	var longest int64
	for _, call := range calls {
		longest = max(longest, w.Tools[call.Name].TimeoutMS)
	}
	return 2*time.Duration(longest)*time.Millisecond + invokeOverhead
}

func concurrently[In, T any](ctx context.Context, timeout time.Duration, calls []In, do func(context.Context, In) T) []T {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if len(calls) == 1 { // A new goroutine would grow a stack as deep as the SDK's.
		return []T{do(ctx, calls[0])}
	}
	results := make([]T, len(calls))
	var group sync.WaitGroup
	for i, call := range calls {
		group.Go(func() { results[i] = do(ctx, call) })
	}
	group.Wait()
	return results
}

// invokeFor is invoke within the time for one call.
func (s *session) invokeFor(ctx context.Context, call *run.Call, request contract.Request) core.Answer {
	ctx, cancel := context.WithTimeout(ctx, s.timeFor(call))
	defer cancel()
	return s.invoke(ctx, request)
}

func (s *session) invoke(ctx context.Context, request contract.Request) core.Answer {
	start := s.Now()
	response, err := s.send(ctx, request)
	if err != nil {
		s.Log.Warn("tool invocation failed", "run_id", s.head.ID, "tool", request.Tool, "op", request.Op, "error", err)
		response = contract.Response{}
	} else if response.Error != nil && response.Error.Code == fault.CodeRecordTooNew {
		s.Metrics.Count(s.Now(), s.head.ID, "RecordsTooNew")
	}
	response = response.Without(s.Secrets.With(s.run.State.Request.Password))
	return core.Answer{Request: request, Response: response, Err: err, Took: s.Now().Sub(start)}
}

func (w *Worker) send(ctx context.Context, request contract.Request) (contract.Response, error) {
	tool, deployed := w.Tools[request.Tool]
	if !deployed {
		return contract.Response{}, errors.New("the tool is no longer deployed")
	}
	request.Format, request.Version = contract.Format, tool.Version
	payload, err := json.Marshal(request)
	if err == nil {
		payload, err = w.Invoke(ctx, tool.Function, payload)
	}
	if err != nil {
		return contract.Response{}, err
	}
	return tool.ReadResponse(request, payload)
}

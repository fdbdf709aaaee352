package core

import (
	"interlock/internal/base/digest"
	"interlock/internal/domain/model"
	"interlock/internal/domain/run"
)

// Memo keeps what has been worked out about a run's earlier steps, which can no longer change.
// It only saves time. The zero value is ready.
type Memo struct {
	texts  map[memoKey]string
	prompt digest.Growing
}

type memoKey struct {
	call *run.Call
	what string
}

func (f Frame) memoized(call *run.Call, what string, compute func() string) string {
	if f.Memo == nil || call.Step == len(f.State.Steps) {
		return compute()
	}
	if f.Memo.texts == nil {
		f.Memo.texts = map[memoKey]string{}
	}
	key := memoKey{call, what}
	if _, known := f.Memo.texts[key]; !known {
		f.Memo.texts[key] = compute()
	}
	return f.Memo.texts[key]
}

func (f Frame) digest(prompt model.Request) string {
	if f.Memo == nil {
		return prompt.Digest()
	}
	return f.Memo.prompt.Of(prompt.Parts()...)
}

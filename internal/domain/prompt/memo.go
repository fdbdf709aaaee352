package prompt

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

// Memoized computes a text about a call once, if the call can no longer change.
func (b Builder) Memoized(call *run.Call, what string, compute func() string) string {
	if b.Memo == nil || call.Step == len(b.State.Steps) {
		return compute()
	}
	if b.Memo.texts == nil {
		b.Memo.texts = map[memoKey]string{}
	}
	key := memoKey{call, what}
	if _, known := b.Memo.texts[key]; !known {
		b.Memo.texts[key] = compute()
	}
	return b.Memo.texts[key]
}

func (b Builder) digest(prompt model.Request) string {
	if b.Memo == nil {
		return prompt.Digest()
	}
	return b.Memo.prompt.Of(prompt.Parts()...)
}

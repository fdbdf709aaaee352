package run

// Cut is what a run leaves out of its prompts, so that they fit the model's window. It only grows.
// Unlike a summary it replaces nothing: the conversation's next run starts from all of its turns.
type Cut struct {
	// Span is the turns and steps that are left out.
	Span
	// ResultBytes is how much of one result is sent, in place of the agent's setting.
	ResultBytes int `json:"result_bytes,omitempty"`
	// Preface is set if the conversation's summary and record are left out too.
	Preface bool `json:"preface,omitempty"`
	// Files is set once those of earlier turns are left out, for want of budget.
	Files bool `json:"files,omitempty"`
}

// Window is what a run has learned of a model's context window, and what it leaves out to fit that.
type Window struct {
	// TooLong is the fewest bytes of messages that have overflowed it, and SummaryTooLong the same for a summary's call. Each is zero until some have.
	TooLong, SummaryTooLong int
	// Refused is the digest of the latest prompt for a reply that overflowed.
	Refused string
	// Summaries counts those made since the latest reply.
	Summaries int
	Cut       Cut
}

// window is that of the model which the latest attempt went to.
func (s *State) window() *Window {
	if s.Attempt.Fallback != "" {
		return &s.FallbackWindow
	}
	return &s.Window
}

func (w *Window) overflowed(attempt Attempt) {
	least := &w.SummaryTooLong
	if attempt.Compacts == (Span{}) {
		least, w.Refused = &w.TooLong, attempt.Prompt
	}
	if *least == 0 || attempt.MessageBytes < *least {
		*least = attempt.MessageBytes
	}
}

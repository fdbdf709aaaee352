package fleet

import "time"

// Stages names the parts of a refund's run that Time gives.
func Stages() []string {
	return []string{"From the request to the first model call", "A read step", "A write step", "From the last reply to the worker's end"}
}

// Time has a customer refunded, while nothing else runs, and returns how long each stage took beside the model.
func (f *Fleet) Time(customer int) (stages []time.Duration) {
	from := time.Now()
	f.clerk.called = func(asked, answered time.Time) { stages, from = append(stages, asked.Sub(from)), answered }
	f.Request("shop", customer)
	f.Wait()
	return append(stages, time.Since(from))
}

// Package clock is a clock that can skip, so that a lease or a settle time can pass at once.
package clock

import (
	"sync/atomic"
	"time"
)

// Clock is the wall clock plus whatever has been skipped.
type Clock struct{ skipped atomic.Int64 }

// Now is the present.
func (c *Clock) Now() time.Time { return time.Now().Add(time.Duration(c.skipped.Load())) }

// Skip moves the clock forward.
func (c *Clock) Skip(d time.Duration) { c.skipped.Add(int64(max(0, d))) }

// After skips the wait.
func (c *Clock) After(d time.Duration) <-chan time.Time {
	c.Skip(d)
	return time.After(0)
}

package rig

import (
	"sync/atomic"
	"time"
)

// Clock takes no notice of real time, so that no test's result depends on how busy the machine is.
type Clock struct{ nanos atomic.Int64 }

// Now moves it by a millisecond, which is the least that an index tells apart.
func (c *Clock) Now() time.Time { return time.Unix(0, c.nanos.Add(int64(time.Millisecond))) }

// Skip moves it forward.
func (c *Clock) Skip(d time.Duration) { c.nanos.Add(int64(max(0, d))) }

// Set moves it to a time, past or future.
func (c *Clock) Set(now time.Time) { c.nanos.Store(now.UnixNano()) }

// After skips the wait.
func (c *Clock) After(d time.Duration) <-chan time.Time {
	c.Skip(d)
	return time.After(0)
}

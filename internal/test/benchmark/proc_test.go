//go:build bench

package benchmark

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"interlock/internal/test/testkit"
)

// cpu is the time that all of a process's threads have run for, in user and kernel mode.
func cpu(t *testing.T, pid int) time.Duration {
	var spent unix.Timespec
	if err := unix.ClockGettime(int32(^pid<<3|2), &spent); err != nil { // The clock that clock_getcpuclockid gives.
		t.Error(err)
	}
	return time.Duration(spent.Nano())
}

// mebibytes reads a line of a process's status, such as VmHWM.
func mebibytes(t *testing.T, pid int, field string) (size float64) {
	_, rest, _ := strings.Cut(string(testkit.Read(t, fmt.Sprintf("/proc/%d/status", pid))), field+":")
	_, err := fmt.Sscan(rest, &size)
	testkit.Must(t, err)
	return size / 1024
}

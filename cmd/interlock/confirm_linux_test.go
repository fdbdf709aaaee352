package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"testing"

	"golang.org/x/sys/unix"

	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
)

// atTerminal is talk, through a pseudo-terminal.
func atTerminal(t *testing.T, dir string, args ...string) *talking {
	person, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	testkit.Must(t, err)
	t.Cleanup(func() { _ = person.Close() })
	testkit.Must(t, unix.IoctlSetPointerInt(int(person.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(person.Fd()), unix.TIOCGPTN)
	testkit.Must(t, err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	testkit.Must(t, err)

	p := &talking{Cmd: exec.CommandContext(t.Context(), executable(t), args...), t: t, stdin: person, output: bufio.NewScanner(person)}
	p.Dir, p.Env, p.Stdin, p.Stdout, p.Stderr = dir, testkit.Env(asCLI), terminal, terminal, terminal
	testkit.Must(t, p.Start())
	testkit.Must(t, terminal.Close())
	return p
}

func TestAtATerminalALaterMessageIsConfirmed(t *testing.T) {
	t.Parallel()
	s := serveRig(t)
	asked := s.WantWaiting(s.say("Refund the chair", Call(rig.Refund("pi_chair", 24000))))
	s.say("Any news?")
	for _, c := range []struct {
		answer, meanwhile, want string
		refunds                 int
	}{{"", "", "nothing was decided", 0}, {"yes", "Hello?", "digest_mismatch", 0}, {"yes", "", "approve: refund_payment", 1}} {
		p := atTerminal(t, s.dir, "approvals", "approve", asked.ID, "--server", s.url)
		p.until("Any news?")
		if c.meanwhile != "" {
			s.say(c.meanwhile)
		}
		p.say(c.answer + "\n").until(c.want)
		_ = p.Wait() // What it printed has said how it ended.
		s.Settle(asked.RunID)
		s.WantRefunds(c.refunds, c.refunds)
	}
}

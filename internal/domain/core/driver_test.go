package core_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"interlock/internal/domain/agent"
	"interlock/internal/domain/core"
	"interlock/internal/domain/pause"
	"interlock/internal/domain/run"
	"interlock/internal/local/memory"
	"interlock/internal/state/decision"
	"interlock/internal/test/testkit"
	"interlock/shared/actor"
	"interlock/shared/contract"
	"interlock/shared/tool"
)

// driver feeds a machine as a script says. Unlike a worker, it commits after every command, so that each shows its own Ready.
type driver struct {
	t   *testing.T
	out strings.Builder
	now time.Time

	agent      agent.Agent
	tools      contract.Catalog
	functions  map[string]*tool.Function
	decisions  *decision.Table
	downstream downstream
	paused     pause.Set

	// journal is all that outlives a machine.
	journal []string
	machine *core.Machine
	action  core.Action
}

func newDriver(t *testing.T) *driver {
	return &driver{
		t: t, now: time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC),
		tools: contract.Catalog{}, functions: map[string]*tool.Function{}, decisions: decision.New(memory.New()),
	}
}

func (d *driver) do(command, argument string) {
	switch command {
	case "start": // With any bounds, as in agent.yaml.
		d.start(argument)
	case "model": // See reply.
		d.reply(argument)
	case "gate": // With "commit-fails", a write's grant is not stored.
		d.gate(argument)
	case "tool": // With any trouble: see send.
		d.send(argument)
	case "poll": // With a person's choice, if there is one.
		d.poll(run.Choice(argument))
	case "follow-up": // Likewise, about an ended run's uncertain write.
		d.followUp(run.Choice(argument))
	case "sleep":
		d.sleep()
	case "work": // The time passes in this worker's hands.
		d.pass(argument)
		return
	case "wait": // The time passes with no worker.
		d.pass(argument)
		d.load()
	case "crash":
		d.crash()
	case "cancel":
		d.append(run.Event{At: d.now, Stopping: &run.Ending{Reason: run.Cancelled}})
		d.load()
	case "pause": // A tool.
		d.paused = pause.Set{pause.Target{Scope: pause.Tool, Name: argument}.Key(): true}
	case "resume":
		d.paused = nil
	case "next": // The machine is only asked again.
	default:
		d.fail("there is no command %q", command)
	}
	d.next()
}

func (d *driver) start(bounds string) {
	d.deploy(bounds)
	d.append(run.Event{At: d.now, Accepted: &run.Request{
		Body:      run.Body{Agent: "clerk", Input: "See to my account.", ConversationID: "chat-1"},
		RequestID: "request-1", Actor: actor.Actor{ID: "ada", Tenant: "acme"},
	}})
	d.load()
	d.step(core.Started{Spec: "spec"})
}

// load makes a new machine from the journal.
func (d *driver) load() {
	state := &run.State{}
	for _, stored := range d.journal {
		testkit.Must(d.t, state.Apply(testkit.Decode[run.Event](d.t, []byte(stored))))
	}
	d.machine = core.New(core.Frame{State: state, Agent: d.agent, Tools: d.tools, Counted: true, Now: d.now})
	d.step(core.Restored{Spec: d.agent.Spec})
}

func (d *driver) crash() {
	d.load()
	d.step(core.Fact{Recovered: &struct{}{}})
}

func (d *driver) next() {
	d.action = d.machine.Next(d.now)
	if _, restrainable := d.machine.Needs(d.action); restrainable {
		d.action = d.machine.Restrain(d.action, core.Restraint{Paused: d.paused})
	}
	d.step(core.Chosen{Action: d.action})
	d.commit(d.machine.Ready(d.now, nil))
	d.printAction()
}

func (d *driver) commit(ready core.Ready) {
	d.printReady("ready", ready)
	for _, event := range ready.Events {
		d.append(event)
	}
	d.machine.Advance(ready, nil)
}

func (d *driver) sleep() {
	switch a := d.action.(type) {
	case core.Sleep:
		d.now = a.Until
		d.step(core.Slept{})
	case core.Hold:
		d.now = a.Until
		d.load()
	default:
		d.fail("the machine asked for %T, and not for a wait", d.action)
	}
}

func (d *driver) pass(duration string) {
	elapsed, err := time.ParseDuration(duration)
	testkit.Must(d.t, err)
	d.now = d.now.Add(elapsed)
}

func (d *driver) append(event run.Event) { d.journal = append(d.journal, testkit.Encode(d.t, event)) }

func (d *driver) step(in core.Input) bool { return d.machine.Step(d.now, in) }

// pending returns the machine's last action, which must be the one that a command answers.
func pending[A core.Action](d *driver) A {
	action, ok := d.action.(A)
	if !ok {
		d.fail("the machine asked for %T, and not for %T", d.action, action)
	}
	return action
}

func (d *driver) fail(format string, args ...any) {
	d.t.Fatalf("%s, after:\n%s", fmt.Sprintf(format, args...), &d.out)
}

// Package process runs a Lambda function as a child process, over the Lambda Runtime API.
package process

import (
	"context"
	"errors"
	"io"
	"sync"
)

// Config describes the child.
type Config struct {
	Path string
	Args []string
	Env  []string
	// Dir is its working folder. Optional.
	Dir string
	// Output receives what the child logs.
	Output io.Writer
	// Concurrency is how many Lambda instances the child stands for. Zero means 64.
	Concurrency int
}

// Function starts its child on the first invocation, and again after the child has died.
type Function struct {
	cfg Config

	mu     sync.Mutex
	child  *child
	closed bool
}

// New returns a function whose child has yet to start.
func New(cfg Config) *Function { return &Function{cfg: cfg} }

// Invoke delivers a payload once and returns the function's response.
func (f *Function) Invoke(ctx context.Context, payload []byte) ([]byte, error) {
	child, err := f.running()
	if err != nil {
		return nil, err
	}
	return child.invoke(ctx, payload)
}

func (f *Function) running() (*child, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.closed {
		return nil, errors.New("the function is shut down")
	}
	if f.child == nil || f.child.dead() {
		started, err := start(f.cfg)
		if err != nil {
			return nil, err
		}
		f.child = started
	}
	return f.child, nil
}

// PID is the child's, once it has started.
func (f *Function) PID() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.child.command.Process.Pid
}

// Kill sends the child SIGKILL, and waits for it.
func (f *Function) Kill() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.child != nil {
		_ = f.child.command.Process.Kill() // It may be dead already.
		<-f.child.exited
	}
}

// Close kills the child for good.
func (f *Function) Close() error {
	f.mu.Lock()
	f.closed = true
	f.mu.Unlock()
	f.Kill()
	return nil
}

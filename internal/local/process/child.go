package process

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"slices"
	"strconv"
	"sync"
	"time"

	"interlock/internal/base/loopback"
)

const invocationPath = "/2018-06-01/runtime/invocation/"

var errDied = errors.New("the function's process died")

// child is one process, with a Runtime API server of its own.
type child struct {
	command *exec.Cmd
	exited  chan struct{}
	next    chan *invocation
	// waiting holds each invocation in progress, by its ID.
	waiting sync.Map
}

type invocation struct {
	id       string
	payload  []byte
	deadline time.Time
	answer   chan answer
}

type answer struct {
	payload []byte
	err     error
}

func start(cfg Config) (*child, error) {
	c := &child{command: exec.Command(cfg.Path, cfg.Args...), exited: make(chan struct{}), next: make(chan *invocation)}
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+invocationPath+"next", c.handOut)
	mux.HandleFunc("POST "+invocationPath+"{id}/{kind}", c.collect)
	server, err := loopback.ServePrivately(mux)
	if err != nil {
		return nil, err
	}
	c.command.Env = slices.Concat(cfg.Env, []string{
		"AWS_LAMBDA_RUNTIME_API=" + server.Address, "AWS_LAMBDA_MAX_CONCURRENCY=" + strconv.Itoa(cmp.Or(cfg.Concurrency, 64)),
	})
	c.command.Dir, c.command.Stdout, c.command.Stderr, c.command.WaitDelay = cfg.Dir, cfg.Output, cfg.Output, time.Second
	// Nothing is written to it. It closes when this process dies, however it dies, and the child can watch for that.
	_, err = c.command.StdinPipe()
	if err == nil {
		err = c.command.Start()
	}
	if err != nil {
		return nil, errors.Join(err, server.Close())
	}
	go func() {
		_, _ = c.command.Wait(), server.Close() // Every way of ending is the same to an invocation.
		close(c.exited)
	}()
	return c, nil
}

func (c *child) dead() bool {
	select {
	case <-c.exited:
		return true
	default:
		return false
	}
}

func (c *child) invoke(ctx context.Context, payload []byte) ([]byte, error) {
	inv := &invocation{id: rand.Text(), payload: payload, deadline: time.Now().Add(5 * time.Minute), answer: make(chan answer, 1)}
	if deadline, ok := ctx.Deadline(); ok {
		inv.deadline = deadline
	}
	c.waiting.Store(inv.id, inv)
	defer c.waiting.Delete(inv.id)
	for offer := c.next; ; {
		select {
		case offer <- inv:
			offer = nil
		case a := <-inv.answer:
			return a.payload, a.err
		case <-c.exited:
			return nil, errDied
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (c *child) handOut(w http.ResponseWriter, r *http.Request) {
	select {
	case inv := <-c.next:
		w.Header().Set("Lambda-Runtime-Aws-Request-Id", inv.id)
		w.Header().Set("Lambda-Runtime-Deadline-Ms", strconv.FormatInt(inv.deadline.UnixMilli(), 10))
		_, _ = w.Write(inv.payload) // If this fails the child is gone, which invoke sees.
	case <-r.Context().Done():
	}
}

func (c *child) collect(w http.ResponseWriter, r *http.Request) {
	var a answer
	a.payload, a.err = io.ReadAll(r.Body)
	if r.PathValue("kind") != "response" {
		a = answer{err: fmt.Errorf("the function failed: %.300s", a.payload)}
	}
	waiting, _ := c.waiting.LoadAndDelete(r.PathValue("id"))
	if inv, ok := waiting.(*invocation); ok {
		inv.answer <- a
	}
	w.WriteHeader(http.StatusAccepted)
}

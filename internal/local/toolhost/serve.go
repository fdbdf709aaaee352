// Package toolhost runs tool functions and their sandboxes as processes on this machine.
// Serve is the child's side; the rest is the parent's.
package toolhost

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-lambda-go/lambda"
	"github.com/aws/aws-sdk-go-v2/config"

	"interlock/internal/local/remote"
	"interlock/internal/state/decision"
	"interlock/shared/tool"
)

const (
	ledgerVariable     = "INTERLOCK_LEDGER_URL"
	decisionsVariable  = "INTERLOCK_DECISIONS_URL"
	clockVariable      = "INTERLOCK_CLOCK_URL"
	generationVariable = "INTERLOCK_FIRST_GENERATION"
)

// Serve serves a function in the process that Launch began for it. It returns when stdin
// ends, as it does when the parent dies, and then so must any work in progress.
func Serve(wiring tool.Wiring, getenv func(string) string, stdin io.Reader, stderr io.Writer) error {
	log := slog.New(slog.NewTextHandler(stderr, nil))
	cfg, err := config.LoadDefaultConfig(context.Background())
	if err != nil {
		log.Warn("there are no AWS settings for this tool", "error", err)
	}
	tools, err := tool.Wire(wiring, tool.Env{Getenv: getenv, AWS: cfg, ReadSecret: func(_ context.Context, name string) (string, error) {
		return strings.TrimSpace(getenv(name)), nil
	}})
	if err != nil {
		return err
	}
	generation, _ := strconv.Atoi(getenv(generationVariable)) // Without one, it is zero.
	function, err := tool.NewFunction(tool.Config{
		Ledger: remote.New(getenv(ledgerVariable)), Decisions: decision.New(remote.New(getenv(decisionsVariable))), Now: clockAt(getenv(clockVariable)), Log: log,
		FirstGeneration: generation,
	}, tools...)
	if err != nil {
		return err
	}
	go lambda.Start(function.Handle)
	_, err = io.Copy(io.Discard, stdin)
	return err
}

// clockAt is the parent's clock, if it serves one.
func clockAt(url string) func() time.Time {
	if url == "" {
		return time.Now
	}
	return func() (now time.Time) {
		response, err := http.Get(url)
		if err == nil {
			defer response.Body.Close()
			err = json.NewDecoder(response.Body).Decode(&now)
		}
		if err != nil {
			panic("the parent's clock is gone") // Any other time could settle an effect wrongly.
		}
		return now
	}
}

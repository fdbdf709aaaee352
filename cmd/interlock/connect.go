package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"

	"interlock/internal/base/terminal"
	"interlock/internal/local/dev"
	"interlock/shared/actor"
	"interlock/shared/client"
)

// connectFlags are shared by the commands that only call the API.
type connectFlags struct {
	JSON bool `help:"Print JSON."`
	targetFlags
}

type targetFlags struct {
	Data   string `default:".interlock" placeholder:"DIR" help:"The data folder, whether or not interlock dev is serving it (default: ${default})."`
	Agents string `placeholder:"DIR" help:"The agents folder, if nothing is serving the data and its agents are not those built in."`
	remoteFlags
}

// connect calls use with a client.
func (f targetFlags) connect(ctx context.Context, h host, standIn actor.Actor, use func(server client.Client) error) error {
	standIn.Tenant = h.tenant()
	server, err := f.client(ctx, h, standIn)
	if err != nil {
		return err
	}
	if server.URL != "" {
		return use(server)
	}
	log := slog.New(slog.NewTextHandler(h.stderr, &slog.HandlerOptions{Level: slog.LevelError}))
	cfg := dev.Config{Data: f.Data, ToolOutput: h.stderr, Log: log}
	runtime, err := dev.Attach(ctx, cfg, func() (dev.Deployment, error) { return h.load(f.Agents) })
	if err != nil {
		return err
	}
	server.URL = runtime.URL
	err = use(server)
	if runtime.LeftWaiting(ctx) {
		terminal.Printf(h.stderr, "Nothing is running on this data. Its runs go on at the next interlock dev or interlock run.")
	}
	return errors.Join(err, runtime.Close())
}

func printJSON[T any](h host, value T) error { return h.print(json.MarshalIndent(value, "", "  ")) }

func printLine[T any](h host, value T) error { return h.print(json.Marshal(value)) }

// print reports a failed write, since an export that was cut short must not pass for a whole one.
func (h host) print(encoded []byte, err error) error {
	if err == nil {
		_, err = fmt.Fprintln(h.stdout, terminal.Escape(string(encoded)))
	}
	return err
}

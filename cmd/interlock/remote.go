package main

import (
	"cmp"
	"context"
	"fmt"

	"interlock/internal/base/strict"
	"interlock/internal/cli/cloud"
	"interlock/shared/actor"
	"interlock/shared/client"
)

// remoteFlags name an API that is served elsewhere.
type remoteFlags struct {
	Server string `xor:"remote" placeholder:"URL" help:"Use the interlock dev at this URL."`
	Stack  string `xor:"remote" placeholder:"NAME" help:"Use this deployed stack, with your AWS credentials or the JWT in INTERLOCK_TOKEN."`
	Actor  string `placeholder:"JSON" help:"The caller (default: on a stack yourself, and otherwise one of the sandbox's)."`
}

func findStack(ctx context.Context, name string) (cloud.Stack, error) {
	settings, err := cloud.Settings(ctx)
	if err != nil {
		return cloud.Stack{}, err
	}
	return cloud.Find(ctx, settings, name)
}

// client returns one with no URL if the API is to be served locally. A stack never gets the stand-in.
func (f remoteFlags) client(ctx context.Context, h host, standIn actor.Actor) (server client.Client, err error) {
	if f.Stack != "" {
		standIn = actor.Actor{}
	}
	caller, err := parseActor("--actor", f.Actor, standIn)
	if err != nil || f.Stack == "" {
		return client.Client{URL: f.Server, Actor: caller}, err
	}
	token := h.getenv("INTERLOCK_TOKEN")
	if token != "" && f.Actor != "" {
		return server, h.usage("a token names its own caller; unset INTERLOCK_TOKEN to use --actor")
	}
	stack, err := findStack(ctx, f.Stack)
	if err == nil {
		server, err = stack.API(token)
	}
	server.Actor = caller
	return server, err
}

func parseActor(flag, value string, standIn actor.Actor) (caller actor.Actor, err error) {
	if value == "" {
		return standIn, nil
	}
	if err := cmp.Or(strict.Decode([]byte(value), &caller), caller.Validate()); err != nil {
		return caller, fmt.Errorf("%s: %w", flag, err)
	}
	return caller, nil
}

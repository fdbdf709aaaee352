// Package agents embeds the agent folders in the binaries that run them.
package agents

import "embed"

// Files holds models.yaml and every agent's folder, for agent.Load.
//
//go:embed models.yaml */*
var Files embed.FS

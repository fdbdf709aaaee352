// Package agents embeds the agent folders in the binaries that run them.
package agents

import "embed"

// Files holds every agent's folder, and the settings that they share.
//
//go:embed all:[^.]*
var Files embed.FS

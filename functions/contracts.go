// Package functions embeds each tool's published contract, which is all that
// the harness links of a tool.
package functions

import "embed"

// Scenarios holds what the tools are tested by. Only the CLI uses it, so only the CLI links it.
//
//go:embed tool-*/scenario.yaml tool-*/contract*.json
var Scenarios embed.FS

// Contracts holds tool-*/contract.json, for contract.Load.
//
//go:embed tool-*/contract.json
var Contracts embed.FS

// Package functions embeds each tool's published contract, which is all that
// the harness links of a tool.
package functions

import "embed"

// Contracts holds tool-*/contract.json, for contract.Load.
//
//go:embed tool-*/contract.json
var Contracts embed.FS

// Package functions embeds what the CLI needs of the sample tools.
package functions

import "embed"

// Samples holds the contracts and scenarios of the tools that the CLI can run away from any project.
//
//go:embed tool-*/scenario.yaml tool-*/contract*.json
var Samples embed.FS

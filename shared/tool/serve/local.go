//go:build local

package serve

import (
	"os"

	"interlock/internal/local/toolhost"
	"interlock/shared/tool"
)

func host(wiring tool.Wiring) { exitOn(toolhost.Serve(wiring, os.Getenv, os.Stdin, os.Stderr)) }

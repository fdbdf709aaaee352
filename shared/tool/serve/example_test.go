package serve_test

import (
	"interlock/shared/tool"
	"interlock/shared/tool/serve"
)

// This is the whole of a tool function's main. It serves until its host stops it.
func ExampleFunction() {
	tools := func(tool.Env) []tool.Tool {
		return []tool.Tool{ /* tool.New(…) for each */ }
	}
	serve.Function(tools)
}

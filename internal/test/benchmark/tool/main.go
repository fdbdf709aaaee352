// Command tool is the function of one of the benchmark's tools, which FUNCTION names.
package main

import (
	"interlock/internal/test/benchmark/shop"
	"interlock/shared/tool"
	"interlock/shared/tool/serve"
)

func main() {
	serve.Function(func(env tool.Env) []tool.Tool {
		return []tool.Tool{shop.Tools(env.Getenv("AWS_ENDPOINT_URL"))[env.Getenv("FUNCTION")]}
	})
}

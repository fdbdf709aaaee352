package declared_test

import (
	"fmt"
	"regexp"
	"testing/fstest"

	"interlock/shared/tool"
	"interlock/shared/tool/declared"
)

// A generated main embeds its folder, and gives the wiring to serve.Function.
func ExampleTools() {
	folder := fstest.MapFS{"tool.yaml": {Data: []byte("purpose: Lists the plans.\nrisk: read\ntenants: [shop]\ncall: {http: GET /plans}\n")}}
	wiring := declared.Tools("tool-list-plans", folder)
	published, err := tool.Publish(wiring(tool.Env{})...)
	fmt.Println(regexp.MustCompile(`(?i)"list_plans\w*"`).FindAllString(string(published), 2), err)
	// Output: ["list_plans" "LIST_PLANS_API_KEY"] <nil>
}

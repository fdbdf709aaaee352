package toolhost

import (
	"os"
	"slices"
	"strings"

	"interlock/internal/local/scenario"
	"interlock/shared/contract"
)

// RealEnv is a function's environment: the user's, less Slack's secrets and those that only other functions declare.
func RealEnv(env []string, tools contract.Catalog, function string) []string {
	barred := map[string]bool{"SLACK_BOT_TOKEN": true, "SLACK_SIGNING_SECRET": true, clockVariable: true}
	for _, own := range []bool{false, true} {
		for _, t := range tools {
			for _, secret := range t.Data.Secrets {
				if (t.Function == function) == own {
					barred[secret] = !own
				}
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(env), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return barred[name]
	})
}

// SandboxEnv points a function at the sandbox at url. It has none of the user's tool secrets or AWS settings.
func SandboxEnv(env []string, tools contract.Catalog, s scenario.Scenario, url string) []string {
	env = slices.DeleteFunc(RealEnv(env, tools, ""), func(setting string) bool { return strings.HasPrefix(setting, "AWS_") })
	return slices.Concat(env, []string{
		"AWS_ENDPOINT_URL=" + url, "AWS_REGION=" + scenario.Region, "AWS_ACCESS_KEY_ID=sandbox", "AWS_SECRET_ACCESS_KEY=sandbox",
		"AWS_EC2_METADATA_DISABLED=true", "AWS_CONFIG_FILE=" + os.DevNull, "AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull,
	}, s.Settings(url))
}

package review_test

import (
	"regexp"
	"strings"
	"testing"

	"interlock/functions"
	"interlock/internal/cli/review"
	"interlock/internal/test/testkit"
	"interlock/shared/contract"
)

func TestAContractSaysWhatWaitsAndWhatAnApprovalIgnores(t *testing.T) {
	t.Parallel()
	tools, err := contract.Load(functions.Contracts)
	testkit.Must(t, err)
	publish := tools["publish_case_packet"]
	publish.Immaterial = []string{"waived_checks"}
	tools[publish.Name] = publish
	for name, lines := range map[string][]string{
		publish.Name:     {`waived_checks .*IMMATERIAL`, `author +string\n`, `tries .*until its authority lapses`, `sets state `},
		"list_payments":  {`tries .*for a minute`},
		"refund_payment": {`can fail later .*watched`},
	} {
		var page strings.Builder
		review.Show(&page, tools[name])
		for _, line := range lines {
			if !regexp.MustCompile(line).MatchString(page.String()) {
				t.Errorf("want %s in:\n%s", line, &page)
			}
		}
	}
}

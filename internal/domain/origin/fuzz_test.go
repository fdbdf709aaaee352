package origin_test

import (
	"strconv"
	"testing"

	"interlock/internal/domain/origin"
	"interlock/internal/test/testkit"
)

func FuzzMeaning(f *testing.F) {
	f.Add("from 9:30 on May 5 to noon on 6/5/2027 UTC+2", "2027-05-05T09:30")
	f.Add("Refund £1.200,50 or 12 dollars", "120050")
	f.Add("Mail Sam@Example.COM about www.a.com/x, as Not planned", "not_planned")
	tool := typed(f)
	f.Fuzz(func(t *testing.T, said, value string) {
		fields := map[string]any{"url": value, "email": value, "plain": value, "choice": value, "body": value, "amount": value, "currency": "gbp"}
		if n, err := strconv.ParseInt(value, 10, 64); err == nil {
			fields["amount"] = n
		}
		arguments := []byte(testkit.Encode(t, fields))
		having(said).Trace(tool, arguments, nil)
		origin.Mentions(said, value)
		for field, from := range having("").Trace(tool, arguments, nil).Origins {
			if from == origin.User {
				t.Fatalf("the %s %q is the user's, who said nothing", field, value)
			}
		}
	})
}

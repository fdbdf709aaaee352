package origin_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"interlock/internal/domain/origin"
	"interlock/internal/test/testkit"
	"interlock/shared/contract"
)

func typed(t testing.TB) contract.Contract {
	return testkit.Decode[contract.Contract](t, []byte(`{
		"input_schema": {"type": "object", "properties": {
			"url": {"format": "uri"}, "email": {"format": "email"}, "lowered": {}, "plain": {}, "id": {"format": "uuid"}, "amount": {}, "currency": {},
			"choice": {"enum": ["not_planned", "inProgress", "pro", "A", "a"]}, "only": {"const": "card"}, "body": {}}},
		"normalized_fields": {"lowered": ["lower"]}, "model_text_fields": ["body"],
		"effect": {"amount_field": "amount", "currency_field": "currency"}}`))
}

func having(said string) *origin.Tracer {
	tracer := &origin.Tracer{}
	tracer.Add(origin.Evidence{Said: said, SaidAt: time.Date(2027, time.March, 10, 9, 0, 0, 0, time.UTC)})
	return tracer
}

func TestValuesMatchByMeaning(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ said, field, same, other string }{
		{"Read www.a.com.", "url", "https://www.a.com/|http://WWW.A.COM|www.a.com/", "a.com|www.a.com/x|www.a.com?d=1|www.a.com.b.net|https://www.a.com@b.net"},
		{"Read https://a.com/X", "url", "a.com/X|https://A.com:443/X", "http://a.com/X|https://a.com/x|https://a.com"},
		{"Read a.com/x", "plain", "https://a.com/x", "A.com/x"},
		{"Read www.a.com", "id", "", "https://www.a.com"},
		{"Mail Sam@Example.COM", "email", "Sam@example.com", "sam@example.com|am@example.com"},
		{"Mail Sam@Example.COM", "lowered", "sam@example.com", "sam@example.co"},
		{"请发给sam@example.com谢谢", "plain", "sam@example.com", ""},
		{"Close it as Not planned", "choice", "not_planned", "pro"},
		{"It is in-progress, on PRO", "choice", "inProgress|pro", "not_planned"},
		{"a product", "choice", "a", "A|pro"},

		{"from January 11th to January 15th 2025.", "plain", "2025-01-11|2025-01-15", "2025-01-12|2027-01-11|2025-11-01"},
		{"the 13th to the 17th of May 2024", "plain", "2024-05-13|2024-05-17", "2024-05-14"},
		{"May 1-5, 2024", "plain", "2024-05-01|2024-05-05", "2027-05-01"},
		{"28 Dec 2026 until 3 Jan", "plain", "2026-12-28|2027-01-03", "2026-01-03|2028-01-03"},
		{"on the 14th of November", "plain", "2026-11-14|2027-11-14|2027-11-14T00:00:00Z", "2028-11-14|2025-11-14|2027-11-14 18:00"},
		{"25/04/2027, 04/26/2027, 3.4.2027 or 2027年5月6日", "plain", "2027-04-25|2027-04-26|2027-04-03|2027-05-06", "2027-03-04"},
		{"03/04/2027 or 30 February 2027", "plain", "", "2027-03-04|2027-04-03|2027-03-02"},
		{"order INV-2027-03-04, 2027-03-05-77 or in May 2027", "plain", "", "2027-03-04|2027-03-05|2027-05-20"},
		{"at 3pm on 5 May 2027", "plain", "2027-05-05 15:00|2027-05-05T15:00:00Z|15:00", "2027-05-05 03:00|2027-05-05T15:00:00+09:00|03:00"},
		{"from 9:30 on May 5 to noon on May 6", "plain", "2027-05-05T09:30|2027-05-06T12:00", "2027-05-06T09:30"},
		{"May 5, 09:00-10:30", "plain", "2027-05-05 09:00|2027-05-05 10:30", "2027-05-05 19:30"},
		{"May 5 is fine. I woke at 7am", "plain", "2027-05-05", "2027-05-05 07:00"},
		{"2027-05-05T15:00:00-04:00", "plain", "2027-05-05T19:00:00Z|2027-05-05 15:00", "2027-05-05T15:00:00Z"},
		{"5 May at 12:15 a.m. UTC+2", "plain", "2027-05-04T22:15:00Z", "2027-05-05T00:15:00Z"},
		{"5 May at 3pm EST", "plain", "2027-05-05 15:00", "2027-05-05T15:00:00Z"},
	} {
		for want, values := range map[origin.Origin]string{origin.User: c.same, origin.Untrusted: c.other} {
			for value := range strings.FieldsFuncSeq(values, func(r rune) bool { return r == '|' }) {
				if got := having(c.said).Trace(typed(t), fmt.Appendf(nil, `{%q:%q}`, c.field, value), nil).Origins[c.field]; got != want {
					t.Errorf("the %s %s in %q is %s", c.field, value, c.said, got)
				}
			}
		}
	}
	if got := having("").Trace(typed(t), []byte(`{"only":"card"}`), nil).Origins["only"]; got != origin.Trusted {
		t.Errorf("a value that has no alternative is %s", got)
	}
}

func TestMoneyMatchesInMinorUnits(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		said                 string
		amount               int
		currency             string
		theAmount, theirCode bool
	}{
		{"Refund £12 for it", 1200, "gbp", true, true},
		{"Refund £12.", 12, "gbp", false, true},
		{"Refund £1200", 1200, "gbp", false, true},
		{"Refund £12", 1200, "eur", false, false},
		{"Refund £12", 12, "jpy", false, false},
		{"(£1,500.50)", 150050, "gbp", true, true},
		{"£1,500", 150000, "gbp", true, true},
		{"12,50 € bitte", 1250, "eur", true, true},
		{"GBP 12, or 13 gbp", 1200, "gbp", true, true},
		{"12 pounds", 1200, "gbp", true, true},
		{"退款3000円", 3000, "jpy", true, true},
		{"¥3000", 300000, "jpy", false, true},
		{"$5", 500, "usd", true, true},
		{"$5", 500, "cad", true, false},
		{"$5 CAD", 500, "usd", false, false},
		{"A$5", 500, "aud", true, true},
		{"Refund 12.50", 1250, "gbp", true, false},
		{"Refund 1200", 1200, "gbp", true, false},
		{"Refund 12", 1200, "gbp", false, false},
		{"£12k or £12 million", 1200, "gbp", false, false},
		{"£12 500 or -£12", 1200, "gbp", false, false},
		{"€1.500", 150, "eur", false, true},
	} {
		got := having(c.said).Trace(typed(t), fmt.Appendf(nil, `{"amount":%d,"currency":%q}`, c.amount, c.currency), nil).Origins
		if (got["amount"] == origin.User) != c.theAmount || (got["currency"] == origin.User) != c.theirCode {
			t.Errorf("%d %s in %q is %v", c.amount, c.currency, c.said, got)
		}
	}
}

func BenchmarkLongestRequest(b *testing.B) {
	for name, piece := range map[string]string{"prose": "A few words. ", "numbers": "1 ", "dates": "May 5 3pm ", "sums": "£1,5 ", "hosts": "a.co,", "digits": "12-"} {
		b.Run(name, func(b *testing.B) {
			said := strings.Repeat(piece, 512<<10/len(piece))
			for b.Loop() {
				having(said).Trace(typed(b), []byte(`{"plain":"2030-01-01"}`), nil)
			}
		})
	}
}

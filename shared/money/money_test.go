package money_test

import (
	"testing"

	"interlock/shared/money"
)

func TestFormat(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		minor          int64
		currency, want string
	}{
		{1250, "gbp", "12.50 GBP"}, {5, "EUR", "0.05 EUR"}, {1250, "jpy", "1250 JPY"}, {1250, "kwd", "1.250 KWD"},
		{125000, "isk", "1250 ISK"}, {1250, "ugx", "12.50 UGX"}, {9007199254740993, "usd", "90071992547409.93 USD"},
	} {
		if got := money.Format(c.minor, c.currency); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

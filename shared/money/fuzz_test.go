package money_test

import (
	"testing"

	"interlock/shared/money"
)

func FuzzAmount(f *testing.F) {
	f.Add("£1,200.50", "gbp")
	f.Add("1.200,5 EUR", "eur")
	f.Add("3000", "jpy")
	f.Fuzz(func(t *testing.T, text, currency string) {
		minor, err := money.Parse(text, currency)
		if err != nil {
			return
		}
		// With three decimals, what is written can also be read as thousands, and is refused.
		again, err := money.Parse(money.Number(minor, currency), currency)
		if minor < 0 || (err == nil && again != minor) || (err != nil && money.Decimals(currency) != 3) {
			t.Fatalf("%q of %q is %d, which is written as %s and read as %d (error %v)", text, currency, minor, money.Number(minor, currency), again, err)
		}
	})
}

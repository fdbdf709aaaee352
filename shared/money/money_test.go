package money_test

import (
	"strings"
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
		{-5, "gbp", "-0.05 GBP"},
	} {
		if got := money.Format(c.minor, c.currency); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestParse(t *testing.T) {
	t.Parallel()
	for currency, amounts := range map[string]map[string]int64{
		"gbp": {
			"40": 4000, "40.00": 4000, " 40.5 ": 4050, "40,00": 4000, "£40": 4000, "£ 0.40": 40, ".4": 40, "40 GBP": 4000, "gbp40": 4000,
			"1000": 100000, "1,000.00": 100000, "1.234.567,89": 123456789, "90071992547409.93": 9007199254740993,
		},
		"JPY": {"500": 500, "¥500": 500},
		"kwd": {"1": 1000, "1.000": 1000, "1.25": 1250, "0,250": 250, "1,000.250": 1000250},
		"isk": {"1250": 125000, "1250.00": 125000},
	} {
		for text, want := range amounts {
			if got, err := money.Parse(text, currency); err != nil || got != want {
				t.Errorf("%q in %s: got %d, %v; want %d", text, currency, got, err, want)
			}
			if again, err := money.Parse(money.Format(want, currency), currency); err != nil || again != want {
				t.Errorf("%d %s came back as %d, %v", want, currency, again, err)
			}
		}
	}
}

func TestParseNamesWhyItRefuses(t *testing.T) {
	t.Parallel()
	for currency, causes := range map[string]map[string]string{
		"gbp": {
			"": "in digits", "forty": "in digits", "-40": "minus", "4e3": "in digits", "1 000": "spaces", "40.": "in digits", "٤٠": "in digits",
			"1,000": "ambiguous", "1.000": "ambiguous", "40.001": "ambiguous", "0.001": "only 2 decimals", "40.0001": "only 2 decimals",
			"1,000,000": "thousands", "1,00.00": "thousands", "4..0": "thousands", ",100.00": "thousands", "1.000,000.00": "thousands",
			"€40": "does not stand for GBP", "40p": "does not stand for GBP", "40k": "does not stand for GBP", "99999999999999999999": "too large",
		},
		"jpy": {"40.00": "no decimals", "1,000": "ambiguous", "1.000": "ambiguous"},
		"kwd": {"1,000": "ambiguous", "1.0001": "only 3 decimals"},
		"isk": {"12.50": "no decimals"},
	} {
		for text, want := range causes {
			if got, err := money.Parse(text, currency); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%q in %s: got %d, %v; want %q", text, currency, got, err, want)
			}
		}
	}
}

// Package money reads amounts in minor units as Stripe counts them, which is not always as ISO 4217 does.
package money

import (
	"fmt"
	"math"
	"strings"
)

// Decimals is how many of an amount's digits come after the point.
func Decimals(currency string) int {
	switch strings.ToLower(currency) {
	case "bif", "clp", "djf", "gnf", "jpy", "kmf", "krw", "mga", "pyg", "rwf", "vnd", "vuv", "xaf", "xof", "xpf":
		return 0
	case "bhd", "jod", "kwd", "omr", "tnd":
		return 3
	default:
		return 2
	}
}

// Step is what an amount must be a multiple of. Two currencies have no decimals, yet are sent as if they had two.
func Step(currency string) int64 {
	if strings.EqualFold(currency, "isk") || strings.EqualFold(currency, "ugx") {
		return 100
	}
	return 1
}

// Format writes an amount that is not negative for a person: 12.50 GBP, 1250 JPY.
func Format(minor int64, currency string) string {
	decimals, code := Decimals(currency), strings.ToUpper(currency)
	unit := int64(math.Pow10(decimals))
	if Step(currency) == unit && minor%unit == 0 {
		return fmt.Sprintf("%d %s", minor/unit, code)
	}
	return fmt.Sprintf("%d.%0*d %s", minor/unit, decimals, minor%unit, code)
}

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

// Format writes an amount for a person: 12.50 GBP, 1250 JPY.
func Format(minor int64, currency string) string {
	return Number(minor, currency) + " " + strings.ToUpper(currency)
}

// Number is Format without the currency.
func Number(minor int64, currency string) string {
	sign, size, one := "", uint64(minor), uint64(unit(currency))
	if minor < 0 {
		sign, size = "-", -size
	}
	if Step(currency) == unit(currency) && size%one == 0 {
		return fmt.Sprintf("%s%d", sign, size/one)
	}
	return fmt.Sprintf("%s%d.%0*d", sign, size/one, Decimals(currency), size%one)
}

func unit(currency string) int64 { return int64(math.Pow10(Decimals(currency))) }

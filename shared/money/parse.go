package money

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"interlock/internal/base/pattern"
)

// written is an amount between what may be a currency's sign or code.
var written = pattern.Lazy(`^([\p{Sc}\pL]*)\s*([\d.,]*\d)\s*([\p{Sc}\pL]*)$`)

// Parse reads an amount as a person types it, such as 40, 40.00, 40,00 or £40, and returns it in minor units.
// It refuses whatever could be read as two different amounts.
func Parse(text, currency string) (int64, error) {
	code, decimals := strings.ToUpper(currency), Decimals(currency)
	parts := written().FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil {
		return 0, fmt.Errorf("write the amount in digits, with no minus sign or spaces, such as %s", Number(40*unit(currency), currency))
	}
	for _, mark := range []string{parts[1], parts[3]} {
		if mark != "" && !marks(mark, code) {
			return 0, fmt.Errorf("%.20q does not stand for %s", mark, code)
		}
	}
	whole, fraction, err := split(parts[2], decimals)
	switch {
	case err != nil:
		return 0, err
	case fraction != "" && decimals == 0:
		return 0, fmt.Errorf("%s has no decimals", code)
	case len(fraction) > decimals:
		return 0, fmt.Errorf("%s has only %d decimals", code, decimals)
	}
	minor, err := strconv.ParseInt(whole+fraction+strings.Repeat("0", decimals-len(fraction)), 10, 64)
	if err != nil {
		return 0, errors.New("the amount is too large")
	}
	if minor%Step(currency) != 0 {
		return 0, fmt.Errorf("%s has no decimals", code)
	}
	return minor, nil
}

func marks(mark, code string) bool {
	signs := map[string][]string{
		"£": {"GBP"}, "€": {"EUR"}, "¥": {"JPY", "CNY"}, "₹": {"INR"}, "₩": {"KRW"},
		"$": {"USD", "AUD", "CAD", "HKD", "MXN", "NZD", "SGD"},
	}
	return strings.EqualFold(mark, code) || slices.Contains(signs[mark], code)
}

// split divides a number at its decimal mark. Points and commas each mark thousands somewhere, so only a number with both may group them.
func split(number string, decimals int) (whole, fraction string, err error) {
	at := strings.LastIndexAny(number, ".,")
	if at < 0 {
		return number, "", nil
	}
	whole, mark, fraction := number[:at], number[at:at+1], number[at+1:]
	if strings.ContainsAny(whole, ".,") {
		groups := strings.Split(whole, strings.Trim(".,", mark))
		uneven := slices.ContainsFunc(groups[1:], func(group string) bool { return len(group) != 3 })
		if uneven || groups[0] == "" || len(groups[0]) > 3 || strings.Contains(whole, mark) {
			return "", "", errors.New("write the amount with nothing between its thousands")
		}
		return strings.Join(groups, ""), fraction, nil
	}
	couldGroup := len(fraction) == 3 && len(whole) <= 3 && strings.TrimLeft(whole, "0") != ""
	if couldGroup && (mark == "," || decimals != 3) {
		return "", "", fmt.Errorf("%s is ambiguous, since %q may mark thousands or decimals; for thousands write %s", number, mark, whole+fraction)
	}
	return whole, fraction, nil
}

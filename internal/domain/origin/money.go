package origin

import (
	"cmp"
	"strconv"
	"strings"

	"interlock/internal/base/pattern"
	"interlock/shared/money"
)

var (
	// sum is a number, with what stands on either side of it.
	sum = pattern.Lazy(`(?:^|[^\pL\pN\p{Sc}.,_-]|[\p{Han}\p{Hiragana}\p{Katakana}])(?:([A-Z]{3} ?|[A-Z]{1,2}\$|\p{Sc}) ?)?(\d(?:[\d.,]*\d)?)`)
	// afterSum is the rest of the number's word, and the next sign or word.
	afterSum  = pattern.Lazy(`^([-_/:]\w| \d{3}\b)?(?: ?(\p{Sc}|[A-Za-z]+\d*|[円元万千百億亿]))?`)
	thousands = pattern.Lazy(`^[1-9]\d{0,2}(,\d{3})+$`)
	scale     = pattern.Lazy(`^(?i:k|m|mn|bn|hundred|thousand|grand|million|billion|lakh|crore|[万千百億亿])$`)
)

// currenciesOf returns those that a sign or a word can stand for. The first is the one that it means by itself.
func currenciesOf(mark string) []string {
	if mark == "" {
		return nil
	}
	dollars := "usd aud cad hkd mxn nzd sgd"
	return strings.Fields(map[string]string{
		"£": "gbp", "pound": "gbp", "quid": "gbp", "€": "eur", "euro": "eur", "₹": "inr", "rupee": "inr", "₩": "krw",
		"¥": "jpy cny", "￥": "jpy cny", "yen": "jpy", "円": "jpy", "元": "cny", "yuan": "cny", "$": dollars, "dollar": dollars,
		"us$": "usd", "a$": "aud", "au$": "aud", "c$": "cad", "ca$": "cad", "hk$": "hkd", "nz$": "nzd", "s$": "sgd", "r$": "brl",
	}[strings.TrimSuffix(strings.ToLower(mark), "s")])
}

// moneyKeys are the sums in a text, each in minor units of every currency that it can be in.
func moneyKeys(text string) (keys []string) {
	if !strings.ContainsAny(text, "0123456789") {
		return nil
	}
	for _, at := range sum().FindAllStringSubmatchIndex(text, -1) {
		before, number := strings.TrimSpace(text[max(at[2], 0):max(at[3], 0)]), text[at[4]:at[5]]
		after := afterSum().FindStringSubmatch(text[at[5]:])
		if len(currenciesOf(before))+len(currenciesOf(after[2])) > 0 {
			keys = append(keys, majorKey(plainNumber(strings.ReplaceAll(number, ",", ""))))
		}
		if after[1] == "" && !scale().MatchString(after[2]) {
			keys = append(keys, sumKeys(before, number, after[2])...)
		}
	}
	return keys
}

func sumKeys(before, number, after string) (keys []string) {
	currencies, code := append(currenciesOf(before), currenciesOf(after)...), ""
	for _, word := range []string{before, after} {
		if len(word) == 3 && len(currenciesOf(word)) == 0 && (len(currencies) == 0 || strings.Contains(strings.Join(currencies, " "), strings.ToLower(word))) {
			code = cmp.Or(code, strings.ToLower(word))
		}
	}
	if len(currencies) == 0 && strings.Contains(number, ".") {
		keys = append(keys, "decimal "+plainNumber(strings.ReplaceAll(number, ",", "")))
	}
	if code != "" {
		currencies = []string{code}
	}
	for i, currency := range currencies {
		written := number
		if money.Decimals(currency) < 3 && thousands().MatchString(number) {
			written = strings.ReplaceAll(number, ",", "")
		}
		if minor, err := money.Parse(written, currency); err == nil {
			keys = append(keys, amountKeys(strconv.FormatInt(minor, 10), currency)[0])
		}
		if i == 0 {
			keys = append(keys, currencyKey(currency))
		}
	}
	return keys
}

// amountKeys account for an amount in minor units: it was given in its currency, or with a decimal point and no currency.
func amountKeys(minor, currency string) []string {
	keys := []string{"amount " + minor + " " + strings.ToLower(currency)}
	if n, err := strconv.ParseInt(minor, 10, 64); err == nil {
		keys = append(keys, "decimal "+plainNumber(money.Number(n, currency)))
	}
	return keys
}

func currencyKey(code string) string { return "currency " + strings.ToLower(code) }

// majorKey marks a number that was written with a currency's sign or name.
func majorKey(number string) string { return "major " + number }

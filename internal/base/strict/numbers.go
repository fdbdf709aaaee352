package strict

import (
	"bytes"
	"encoding/json"
	"math/big"
	"strconv"
	"strings"
)

// KeepNumbers decodes JSON of no fixed shape. Its numbers become json.Number,
// because a float64 would round a large amount or ID.
func KeepNumbers(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode(into)
}

// maxDigits bounds a number's length and its exponent, since exact arithmetic is not linear in them.
const maxDigits = 400

// Exact returns a number's value, or nil if it is too long, or beyond the range of a float64.
func Exact(n json.Number) *big.Rat {
	if len(n) > maxDigits {
		return nil
	}
	if _, err := n.Float64(); err != nil {
		return nil
	}
	if _, digits, found := strings.Cut(strings.ToLower(string(n)), "e"); found {
		exponent, err := strconv.Atoi(digits)
		if err != nil || exponent < -maxDigits || exponent > maxDigits {
			return nil
		}
	}
	exact, _ := new(big.Rat).SetString(string(n))
	return exact
}

// Plain gives equal numbers one spelling, with no exponent and no needless zero. It leaves one that is out of range.
func Plain(n json.Number) json.Number {
	exact := Exact(n)
	if exact == nil {
		return n
	}
	return json.Number(Decimal(exact))
}

// Decimal writes out in full a number that was read from decimal.
func Decimal(n *big.Rat) string {
	places, _ := n.FloatPrec()
	return n.FloatString(places)
}

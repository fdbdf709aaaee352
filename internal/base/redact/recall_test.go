package redact_test

import (
	"fmt"
	"maps"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"interlock/internal/base/redact"
)

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// fill puts a digit for each # and a letter for each ?.
func fill(r *rand.Rand, format string) string {
	return strings.Map(func(c rune) rune {
		switch c {
		case '#':
			return '0' + r.Int32N(10)
		case '?':
			return 'A' + r.Int32N(26)
		}
		return c
	}, format)
}

func inFours(r *rand.Rand, value string) string {
	var groups []string
	for group := range slices.Chunk([]byte(value), 4) {
		groups = append(groups, string(group))
	}
	return strings.Join(groups, pick(r, "", " ", " ", "-", "\u00a0", "\u2009", "\u202f", "\u200b", "\u2011", "–", "\u3000", "  ", "\n"))
}

func inSomeScript(r *rand.Rand, value string) string {
	zero := pick(r, '0', '0', '0', '０', '٠', '۰', '०', '০', '๐', '𝟘')
	return strings.Map(func(c rune) rune {
		if c >= '0' && c <= '9' {
			return zero + c - '0'
		}
		return c
	}, value)
}

func someCard(r *rand.Rand) string {
	issuer := pick(r, "4:13", "4:16", "4:16", "4:19", "51:16", "55:16", "2221:16", "2720:16", "34:15", "37:15", "36:14", "300:14", "6011:16", "65:19", "3528:16", "2131:15",
		"62:16", "62:17", "62:19", "81:16", "2200:16", "5018:12", "6759:18", "58:13", "508:16", "9792:16", "1:15")
	prefix, digits, _ := strings.Cut(issuer, ":")
	length, _ := strconv.Atoi(digits)
	body := fill(r, prefix+strings.Repeat("#", length-len(prefix)-1))
	sum := 0
	for i, digit := range body {
		if (len(body)-i)%2 == 1 {
			digit = rune("0246813579"[digit-'0'])
		}
		sum += int(digit - '0')
	}
	return inFours(r, body+strconv.Itoa((10-sum%10)%10))
}

func someIBAN(r *rand.Rand) string {
	format := pick(r, "NO###########", "BE############", "NL????##########", "DE##################", "GB????##############", "ES####################", "FR##########?#?#?#?#?#?##",
		"IT?######################", "PL########################", "BR#######################?#", "MT????#####???###???###???###", "LC????????####????####????####", "RU#############################")
	country, account := format[:2], fill(r, format[2:])
	var digits strings.Builder
	for _, c := range account + country + "00" {
		value, _ := strconv.ParseInt(string(c), 36, 0)
		fmt.Fprint(&digits, value)
	}
	number, _ := new(big.Int).SetString(digits.String(), 10)
	iban := fmt.Sprintf("%s%02d%s", country, 98-number.Mod(number, big.NewInt(97)).Int64(), account)
	return inFours(r, pick(r, iban, strings.ToLower(iban)))
}

func somePhone(r *rand.Rand) string {
	number := fill(r, pick(r, "+1 2## ### ####", "(2##) ###-####", "3##.###.####x###", "001-4##-###-####", "5#########", "+44 (0)20 #### ####", "07### ######", "(020) #### ####",
		"+49 30 #######", "030/#######", "06.##.##.##.##", "+33 6 ## ## ## ##", "6## ### ###", "9## ## ###", "2# ## ## ##", "(11) 9####-####", "8 (9##) ###-##-##", "+91 9#### #####",
		"090-####-####", "138########", "+8613#########", "9### ####", "04## ### ###", "05#-#######", "0041 7# ### ## ##", "555-####"))
	return strings.ReplaceAll(number, " ", pick(r, " ", " ", "\u00a0", "\u2009"))
}

// A value counts only if it is masked whole, with nothing else.
func TestF35Recall(t *testing.T) {
	t.Parallel()
	const trials = 2000
	neutral := []string{"%s", "Here it is: %s.", "Bitte nutzen Sie %s dafür", "请使用%s谢谢", "これは%sです", "ใช้%sนะคะ", "استخدم %s من فضلك", "कृपया %s देखें", `{"note":"%s"}`}
	for _, kind := range []struct {
		name    string
		value   func(*rand.Rand) string
		around  []string
		percent int
	}{
		{"cards", someCard, append([]string{"exp 12/2027 %s", "card %s 12/27 123", "%s CVV 123", "Mi tarjeta es %s"}, neutral...), 99},
		{"IBANs", someIBAN, append([]string{"IBAN: %s BIC ABCDDEFF", "%s BBVA", "pay %s 250 EUR"}, neutral...), 99},
		{"phone numbers", somePhone, append([]string{"Call me on %s after 5", "Tel: %s", "Mon numéro est le %s.", "我的电话是%s谢谢", "Мой телефон %s", "%s (mobile)"}, neutral...), 85},
	} {
		r, masked := rand.New(rand.NewPCG(3, 5)), 0
		for range trials {
			value, used := inSomeScript(r, kind.value(r)), redact.Table{}
			everything().Text(fmt.Sprintf(pick(r, kind.around...), value), used)
			if slices.Equal(slices.Collect(maps.Values(used)), []string{value}) {
				masked++
			}
		}
		t.Logf("%s: %d of %d", kind.name, masked, trials)
		if masked*100 < kind.percent*trials {
			t.Errorf("%s: want %d%%", kind.name, kind.percent)
		}
	}
}

package redact

import (
	"strconv"
	"strings"
)

// ibanLengths has each country and the length of its IBANs: first those of release 101 of SWIFT's registry,
// and then territories and countries that use the format without being in it.
const ibanLengths = `
	AD24 AE23 AL28 AT20 AZ28 BA20 BE16 BG22 BH22 BI27 BR29 BY28 CH21 CR22 CY28 CZ24 DE22 DJ27 DK18 DO28 EE20 EG29 ES24 FI18 FK18 FO18 FR27 GB22
	GE22 GI23 GL18 GR27 GT28 HN28 HR21 HU28 IE22 IL23 IQ23 IS26 IT27 JO30 KW30 KZ20 LB28 LC32 LI21 LT20 LU20 LV21 LY25 MC27 MD24 ME22 MK19 MN20
	MR27 MT31 MU30 NI28 NL18 NO15 OM23 PK24 PL28 PS29 PT25 QA29 RO24 RS22 RU33 SA24 SC31 SD18 SE24 SI19 SK24 SM27 SO23 ST25 SV28 TL23 TN24 TR26
	UA29 VA22 VG24 XK20 YE30

	AO25 AX18 BF28 BJ28 BL27 CF27 CG27 CI28 CM27 CV25 DZ26 GA27 GF27 GG22 GP27 GQ27 GW25 IM22 IR26 JE22 KM27 MA28 MF27 MG27 ML28 MQ27 MZ25 NC27
	NE28 PF27 PM27 RE27 SN28 TD27 TF27 TG28 WF27 YT27`

const (
	minIBAN = 15
	maxIBAN = 34
)

// ibanLength is zero for two capitals that are no country's.
func ibanLength(country string) int {
	_, rest, _ := strings.Cut(ibanLengths, country)
	length, _ := strconv.Atoi(ahead(rest, 0, 2))
	return length
}

func findIBANs(text string) (spans []span) {
	for i := 0; i+minIBAN <= len(text); i++ {
		if !isDigit(text[i+2]) && (!isDigit(text[i+3]) || isAlphanumeric(text[i+2])) || !isLetter(text[i]) || !isLetter(text[i+1]) {
			continue
		}
		if isAlphanumeric(byteAt(text, i-1)) && !strings.EqualFold(behind(text, i, 4), "iban") {
			continue
		}
		if end := ibanEnd(text, i); end > 0 {
			spans = append(spans, span{start: i, end: end, kind: iban})
			i = end - 1
		}
	}
	return spans
}

// ibanEnd returns where the IBAN that begins at a place ends, or zero. Its country's length keeps the next word out of it.
func ibanEnd(text string, start int) int {
	length := ibanLength(strings.ToUpper(text[start : start+2]))
	if length == 0 && !strings.Contains(strings.ToLower(behind(text, start, 24)), "iban") {
		return 0
	}
	var account []byte
	end, inFours := start, true
	for len(account) < length {
		next := end + skip(ahead(text, end, maxGap), 0, func(b byte) bool { return isSpace(b) || oneOf(b, "-.") })
		if !isAlphanumeric(byteAt(text, next)) {
			break
		}
		inFours = inFours && (next == end || len(account)%4 == 0)
		account, end = append(account, text[next]), next+1
	}
	// Words can pass the check by chance, but they come neither in fours nor mostly as digits.
	plausible := inFours || count(string(account), isDigit)*2 > length
	runsOn := count(wordAt(text, end), isDigit) > 0 || byteAt(text, end) == '-' && count(wordAt(text, end+1), isDigit) > 0
	if length > 0 && len(account) == length && plausible && !runsOn && mod97(string(account)) {
		return end
	}
	// The right check digits at the wrong length still give an account away.
	if word := wordAt(text, start); len(word) >= minIBAN && len(word) <= maxIBAN && count(word, isLower) == 0 && mod97(word) {
		return start + len(word)
	}
	return 0
}

func mod97(account string) bool {
	if !isDigit(account[2]) || !isDigit(account[3]) {
		return false
	}
	rest := 0
	for _, r := range strings.ToUpper(account[4:] + account[:4]) {
		if r <= '9' {
			rest = (rest*10 + int(r-'0')) % 97
		} else {
			rest = (rest*100 + int(r-'A') + 10) % 97
		}
	}
	return rest == 1
}

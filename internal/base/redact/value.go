package redact

import (
	"strings"

	"interlock/internal/base/pattern"
)

var (
	// standIn is written in place of a secret: a variable, a template's slot, a mask, or a hint for the reader.
	standIn = pattern.Lazy(`^(?:\$[A-Z_][A-Z0-9_]*$|\$[a-z_][A-Za-z_]*$|\$\d$|\$[{(]|\$env:|[#%]?\{.*\}$|\{\{|\{%|<.*>$|<[A-Za-z_-]+$|\[.*\]$|%[sqvd]$|%\(\w+\)|%\w+%$|[*•.…#?_-]+$|[xX]{3,}$|.*(?:\*\*\*|[xX]{8}|\.\.\.|…)` +
		`|(?i:your|insert|enter|replace)[-_ ]|(?i:your)[A-Z]|arn:aws|[A-Z]+(?:_[A-Z]+)+$)`)
	// code is an expression: a call, an index, a member, a pointer or a type.
	code = pattern.Lazy(`^[*&!@(+]*(?:[A-Za-z_$]+(?:\??\.|->|::))*[A-Za-z_$]{3,}(?:\((?:$|[)"'A-Za-z_]|\d+[,)])|\[(?:["'A-Za-z_]|\d+\])|<[A-Za-z]|\{)` +
		`|^(?:[a-z_]+\.)+\w+\(|^[*&!(+]*[A-Za-z_$][\w$]*(?:(?:\??\.|->|::)[A-Za-z_$]{2,})+!?$|^[*&@:][A-Za-z_]+$|^\*u?int\d+$|^\[\]|^[({\[]+$`)
	// variable is a name in camel case that says what it holds.
	variable = pattern.Lazy(`^[\w.]*[a-z\d](?:Key|Token|Secret|Credential|Auth|Response)\w*$`)
	// location is a path or a URL.
	location = pattern.Lazy(`^(?:[~.]{0,2}/[\w.-]+/[a-z._/-]|/[a-z]+$|\.\.?/|[A-Z]:\\|[a-z]+://)`)
	// figure is a count, a range, a date, a time or a version.
	figure = pattern.Lazy(`^(?:\d{1,3}[-+]\d*[a-z-]*|\d+-?(?:chars?|characters?|digits?|bits?|bytes?|days?)\w*|\d+(?:st|nd|rd|th)|v?\d+(?:[-./:]\d+)+(?:T.*)?|\d+%|0x[0-9a-fA-F]{1,8})$`)

	isLiteral = wordSet(`null nil none undefined true false empty nan redacted hidden masked removed filtered omitted unset todo tbd n/a`)
	// isCommon has what follows a label in code, forms and error messages.
	isCommon = wordSet(`string str text varchar char bytes bool boolean int integer number object any optional required mandatory value input field type name default auto
		yes off not the same old new current again here below above blank missing wrong incorrect invalid valid correct unknown forgotten lost reset weak strong short long
		error failure success okay help none nothing never always must should cannot too is are your please test include omit same-origin read write inherit
		sha1 sha256 sha512 sha-256 md5 base64 utf8 utf-8 bcrypt scrypt argon2 argon2id pbkdf2 oauth2 aes256 aes-256 rs256 hs256 ed25519 x509 pkcs8 pkcs12 uint8 int32 int64 uint32 uint64
		option options argument arguments parameter requires authentication authorization header scheme auth user username falsch vergessen incorrecta incorrecto oublié`)
)

func isStandIn(value string) bool {
	return strings.Contains(value, Removed[:len(Removed)-1]) || isLiteral(strings.ToLower(value)) || standIn().MatchString(value)
}

func isCommonWord(value string) bool {
	value = strings.ToLower(value)
	participle := count(value, isLower) == len(value) && (strings.HasSuffix(value, "ed") || strings.HasSuffix(value, "ing"))
	return participle || isCommon(value)
}

// isOpaque tells a generated value from words and small numbers that are joined up, as in Subscription-2026 or getAccessToken.
func isOpaque(value string) bool {
	for part := range strings.FieldsFuncSeq(value, func(r rune) bool { return r > '~' || !isAlphanumeric(byte(r)) }) {
		letters := strings.TrimRight(part, "0123456789")
		humps := 0
		for i := 1; i < len(letters); i++ {
			if isUpper(letters[i]) && isLower(letters[i-1]) {
				humps++
			}
		}
		unbroken := len(letters) >= 20 && humps == 0 || len(part) >= 20 && humps > 0 && count(letters, isUpper)*4 > len(letters)
		if len(part)-len(letters) > 4 || len(part) > 3 && count(letters, isDigit) > 0 || humps > 2 && humps*5 > len(letters) || unbroken {
			return true
		}
	}
	return false
}

// isPasswordLike tells "password: hunter22" from "password: nothing happens".
func isPasswordLike(value string) bool {
	return strings.ContainsAny(strings.TrimRight(value, "!?"), "0123456789!@#$%^&*+=~") && count(value, isAlphanumeric) > 0 || isOpaque(value)
}

// namesItself is for a variable or a field's name, as in token=access_token.
func namesItself(value string) bool {
	if isPasswordLike(value) {
		return false
	}
	lower := strings.ToLower(value)
	for _, name := range []string{"password", "passwd", "passphrase", "passwort", "pwd", "secret", "token", "key", "credential"} {
		if strings.Contains(lower, name) && (lower == name || count(value, isLower) < len(value)) {
			return true
		}
	}
	return false
}

package redact

import (
	"strings"
	"sync"
	"unicode/utf8"

	"interlock/internal/base/pattern"
)

// strength is how surely a label names a secret.
type strength int

const (
	notSecret strength = iota
	// vague labels, such as "token", name other things too, so the value must look generated.
	vague
	// keyLabel names a key of some service.
	keyLabel
	// passwordLabel names what a person chose, which may be any word.
	passwordLabel
)

var (
	labels = sync.OnceValue(func() *dictionary[strength] {
		d := &dictionary[strength]{}
		for s, names := range map[strength]string{
			passwordLabel: `password passwd passphrase passcode pwd pw passwort kennwort mot+de+passe mdp contraseña contrasena senha palavra-passe wachtwoord hasło lösenord passord adgangskode
				salasana heslo jelszó parola şifre şifrem kata+sandi mật+khẩu пароль парола κωδικός+πρόσβασης סיסמה كلمة+المرور كلمة+السر رمز+عبور पासवर्ड 密码 密碼 口令 パスワード 暗証番号 비밀번호 รหัสผ่าน`,
			keyLabel: `api+key secret+key secret+key+base access+key private+key signing+key encryption+key master+key account+key auth+key app+key subscription+key client+key+data
				client+secret api+secret app+secret signing+secret webhook+secret access+token api+token auth+token bot+token refresh+token session+token github+token 密钥`,
			vague: `token secret key pass auth authorization credential credentials sig amz+signature sessionid phpsessid clave`,
		} {
			for name := range strings.FieldsSeq(names) {
				for _, joint := range []string{"", " ", "_", "-", "."} {
					d.add(strings.ReplaceAll(name, "+", joint), s)
				}
			}
		}
		return d
	})
	// isHarmless has the words that make a token or a key something that a model needs to read.
	isHarmless = wordSet(`page next prev previous continuation pagination cursor sync resume marker idempotency client request cancel cancellation change lock
		unexpected expected illegal unknown unrecognized unrecognised syntax near start end stop eos bos pad unk design
		public pub publishable site cache partition sort primary foreign row object s3 routing dedup dedupe lookup issue project kms ssh host gpg boarding`)
	// labelSuffix tells one secret from another of its name.
	labelSuffix = pattern.Lazy(`^(?i:[-_]?(?:\d{1,2}|prod|production|live|dev|staging|test|old|new|value|confirm|confirmation))\b`)
)

// label is a word that names a secret.
type label struct {
	strength
	// name is the whole of the name that it ends, such as DB_PASSWORD.
	name       string
	start, end int
}

// labelIn reads a label at a place. Its strength is notSecret if there is none.
func labelIn(text, lower string, i int) label {
	found := labels().longest(lower[i:])
	if found.text == "" {
		return label{}
	}
	l := label{strength: found.value, end: i + len(found.text)}
	if next := byteAt(text, l.end); isAlphanumeric(next) || next == '_' || next == '-' {
		l.end += len(labelSuffix().FindString(ahead(text, l.end, 16)))
	}
	hump := isUpper(text[i]) && !isUpper(byteAt(text, i-1))
	runsOn := isAlphanumeric(byteAt(text, l.end)) && text[l.end-1] < utf8.RuneSelf
	if runsOn || isLetter(byteAt(text, i-1)) && !hump && text[i] < utf8.RuneSelf && len(found.text) < len("secret") {
		return label{}
	}
	l.start = skipBack(text, i, 64, func(b byte) bool { return isAlphanumeric(b) || oneOf(b, "_-.") })
	l.name = text[l.start:l.end]
	if l.strength != vague {
		return l
	}
	words := wordsOf(behind(text, i, 24))
	inQuery := oneOf(byteAt(text, i-1), "?&")
	qualified := l.start < i || byteAt(text, i-1) == ' '
	switch {
	case qualified && len(words) > 0 && isHarmless(strings.ToLower(words[len(words)-1])):
		l.strength = notSecret
	case found.text == "key" && !inQuery && (!l.isVariable() || l.start == i), found.text == "sig" && !inQuery:
		l.strength = notSecret
	case found.text == "secret" && (l.isVariable() || l.start < i), found.text == "pass" && l.start < i && l.isVariable(), found.text == "token" && l.isVariable():
		l.strength = keyLabel
	}
	return l
}

// isVariable is for a name such as those in an environment.
func (l label) isVariable() bool { return count(l.name, isLower) == 0 && count(l.name, isUpper) > 0 }

// fieldIsSecret is for a string in JSON, whose name and ends are beyond doubt.
func fieldIsSecret(name, value string) bool {
	if name == "" || value == "" || isLiteral(strings.ToLower(value)) {
		return false
	}
	name = strings.ToValidUTF8(behind(name, len(name), 64), "")
	lower := lowerInPlace(name)
	for i := range len(name) {
		if l := labelIn(name, lower, i); l.strength != notSecret && l.end == len(name) {
			return l.strength > vague || lower == "secret" || lower == "authorization" && !isCommonWord(value) || l.holds(value, quoted)
		}
	}
	return false
}

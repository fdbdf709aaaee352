package redact

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"interlock/internal/base/pattern"
)

// maxValue is how much of a value is judged. A longer one is removed to its end.
const maxValue = 256

// form is how a value is tied to its label, from the loosest to the tightest.
type form int

const (
	// beside is "password hunter22".
	beside form = iota
	// said is "my password is hunter22", or a colon in a sentence.
	said
	// setting is a line of YAML or INI that has nothing else.
	setting
	// assigned is PASSWORD=hunter22, or a flag.
	assigned
	quoted
)

// copula is "is" in the languages of the labels.
const copula = `(?:is|was|ist|lautet|war|est|es|era|é|è|är|er|on|to|jest|je|adalah|là|это|هي|-)`

var (
	// sign follows a label in a file, in code, or in XML.
	sign          = pattern.Lazy(`^(?:\\?["'\x60]\]?|\*\*)?[ \t]*(?:=>|:=|: ?(?:str|string) ?=|[:=])(?:\*\* )?[ \t]*|^["'] +value=|^["'],\s*["']?value["']?: *|^\r?\n +value: *|^>`)
	concatenation = pattern.Lazy(`^\+ ?[A-Za-z_][A-Za-z_.]*(?:[ +,;]|\)[\s;)]|\)?$)`)
	// verb follows one in a sentence, which may say what the password is for.
	verb = pattern.Lazy(`^(?i: (?:(?:for|of|on|für|pour|de|du|para|do|da|voor|от|для)(?: [^\s:]+){1,3}?)?(?: ?` + copula + `(?: now| still)?:?|:) +| ?(?:是|为|為|は|는|은|คือ)[ :]*)`)
)

// findLabelled finds the values that only a label shows to be secret.
func findLabelled(text, lower string) (spans []span) {
	for i := labels().next(lower, 0); i < len(text); i = labels().next(lower, i+1) {
		l := labelIn(text, lower, i)
		if l.strength == notSecret {
			continue
		}
		i = l.end - 1
		if start, end, f := l.valueAfter(text); l.holds(text[start:end], f) {
			if end-start > maxValue-utf8.UTFMax {
				end = skip(text, end, func(b byte) bool { return inToken(b) || b == '%' })
			}
			spans = append(spans, span{start: start, end: end, password: l.strength == passwordLabel})
			i = end - 1
		}
	}
	return spans
}

// OnlyPassword returns the value that a text labels as a password. It is empty unless there is exactly one,
// and that is long enough to be found again in what a tool answers.
func OnlyPassword(text string) string {
	f := plain(text)
	var found []string
	for _, s := range findLabelled(f.text, lowerInPlace(f.text)) {
		if s.password {
			start, end := f.original(s.start, s.end)
			found = append(found, text[start:end])
		}
	}
	if len(slices.Compact(found)) != 1 || len(found[0]) < MinSecretBytes {
		return ""
	}
	return found[0]
}

func (l label) valueAfter(text string) (start, end int, f form) {
	rest := ahead(text, l.end, 80)
	link := sign().FindString(rest)
	signed := link != ""
	switch {
	case link == ">":
		value, after, _ := strings.Cut(ahead(text, l.end+1, maxValue), "<")
		if !strings.HasPrefix(after, "/"+l.name) {
			value = ""
		}
		return l.end + 1, l.end + 1 + len(value), quoted
	case link == "=":
		f = assigned
	case signed:
		f = said
	case strings.HasPrefix(l.name, "--") && byteAt(rest, 0) == ' ' && byteAt(rest, 1) != ' ':
		link, f = " ", setting
	default:
		link, f = verb().FindString(rest), said
		if link == "" || l.strength == vague && strings.HasSuffix(link, " to ") {
			link, f = rest[:skip(rest, 0, func(b byte) bool { return b == ' ' })], beside
		}
	}
	start = l.end + len(link)
	if link == "" && text[l.end-1] < utf8.RuneSelf || oneOf(byteAt(text, start), "=:") {
		return start, start, f
	}
	if mark := byteAt(text, start); oneOf(mark, `"'`) && (concatenation().MatchString(ahead(text, start+1, 40)) || mark == byteAt(text, l.start-1) && !oneOf(mark, link)) {
		return start, start, f // The mark closes the string that the label is in.
	}
	if open, length := inQuotes(ahead(text, start, maxValue)); open > 0 {
		if signed || f > beside && l.strength == passwordLabel || l.name == "PASSWORD" {
			f = quoted
		}
		return start + open, start + open + length, f
	}
	end = start + l.bareLength(text, start)
	if strings.HasPrefix(text[end:], "...") {
		return start, start, f
	}
	return start, end, l.bareForm(text, end, f, signed)
}

// inQuotes returns the length of the quotation mark that a text begins with, and of what it quotes.
func inQuotes(text string) (open, length int) {
	for _, marks := range [][2]string{{`\"`, `\"`}, {`"`, `"`}, {`'`, `'`}, {"`", "`"}, {"“", "”"}, {"‘", "’"}, {"„", "“"}, {"«", "»"}, {"「", "」"}} {
		value, opened := strings.CutPrefix(text, marks[0])
		if !opened {
			continue
		}
		for i := 0; i < len(value) && value[i] != '\n'; i++ {
			if strings.HasPrefix(value[i:], marks[1]) {
				return len(marks[0]), i
			}
			if value[i] == '\\' {
				i++
			}
		}
		return len(marks[0]), skip(value, 0, func(b byte) bool { return inToken(b) || oneOf(b, "!@#$%^&*") })
	}
	return 0, 0
}

// nextSetting begins the next pair of a query or a connection string.
var nextSetting = pattern.Lazy(`[&;,][A-Za-z][\w .-]{0,30}=|["'][,;)}\]>]|["']$|</|\)\]`)

func (l label) bareLength(text string, start int) int {
	value := ahead(text, start, maxValue)
	if end := strings.IndexFunc(value, func(r rune) bool {
		return unicode.IsSpace(r) || r == '`' || r == utf8.RuneError || r > '~' && (unspaced(r) || unicode.IsPunct(r) && r != '…')
	}); end >= 0 {
		// The name of a connection string's next setting may have a space in it.
		if i := strings.LastIndexByte(value[:end], ';'); i >= 0 && nextSetting().MatchString(ahead(value, i, 24)) {
			end = i
		}
		value = value[:end]
	}
	if next := nextSetting().FindStringIndex(value); next != nil {
		value = value[:next[0]]
	}
	trailing := []byte(".,;:")
	for _, pair := range []string{"()", "{}", "[]"} {
		if !strings.Contains(value, pair[:1]) {
			trailing = append(trailing, pair[1])
		}
	}
	return len(strings.TrimRight(value, string(trailing)))
}

// bareForm weighs what stands around a value with no quotes.
func (l label) bareForm(text string, end int, f form, signed bool) form {
	member := hasAnyPrefix(l.name, "self.", "this.", ".") || strings.Count(l.name, ".") == 1 && strings.IndexByte(l.name, '.') <= 3 && f != assigned
	if member || oneOf(byteAt(text, end), ",)") {
		return min(f, said)
	}
	after := strings.TrimLeft(ahead(text, end, 8), " \t")
	first := skipBack(text, l.start, 32, func(b byte) bool { return oneOf(b, " \t-") })
	alone := (first == 0 || text[first-1] == '\n') && (after == "" || oneOf(after[0], "\r\n#"))
	if signed && f == said && alone {
		return setting
	}
	return f
}

// holds is whether a value is the secret that its label names.
func (l label) holds(value string, f form) bool {
	if len(value) < 4 || isStandIn(value) || isCommonWord(strings.TrimRight(value, "!?")) || l.refers(value, f) {
		return false
	}
	if strings.ContainsAny(value, " \t") {
		return l.strength == passwordLabel && f == quoted && !isMessage(value)
	}
	mixed := count(value, isDigit) > 0 && count(value, isLetter) > 0
	switch {
	case l.strength == vague && f == beside:
		return len(value) >= 20 && mixed && isOpaque(value) && !strings.ContainsAny(value, "(:")
	case l.strength == vague:
		chosen := l.name != "key" && (f == assigned || !strings.HasSuffix(strings.ToLower(l.name), "token") && count(value, isAlphanumeric) == len(value))
		return len(value) >= 8 && isOpaque(value) && (mixed || len(value) >= 16) || len(value) >= 6 && mixed && chosen && !l.isVariable()
	case f >= assigned:
		return count(value, isAlphanumeric) > 0 || l.strength == passwordLabel && f == assigned
	case f == setting:
		return isPasswordLike(value) || len(value) >= 6 && count(value, isLower) == len(value)
	case f == said:
		return isPasswordLike(value) && (len(value) >= 6 || l.strength == passwordLabel && count(value, isDigit) == len(value))
	case l.strength == keyLabel:
		return len(value) >= 16 && mixed && isOpaque(value)
	}
	return len(value) >= 6 && mixed && !strings.ContainsAny(value, ":/=[") && (value[0] != '(' || strings.ContainsAny(value, "!@#$%^&*"))
}

// refers is whether a value is code, or says where or what the secret is.
func (l label) refers(value string, f form) bool {
	switch {
	case location().MatchString(value), f < quoted && code().MatchString(value):
		return true
	case (f < assigned || l.strength == vague) && figure().MatchString(value):
		return true
	case f == assigned && l.isVariable():
		return false
	case l.strength == passwordLabel && f >= assigned:
		return strings.EqualFold(value, l.name)
	}
	camel := count(l.name, isUpper) > 0 && !l.isVariable() && !strings.Contains(l.name, "-")
	return namesItself(value) || l.strength != passwordLabel && f < assigned && camel && variable().MatchString(value)
}

// isMessage tells "must not be blank" from a passphrase.
func isMessage(value string) bool {
	lower := lowerInPlace(value)
	for i := range len(value) {
		if labelIn(value, lower, i).strength > vague {
			return true
		}
	}
	for word := range strings.FieldsSeq(lower) {
		if isMessageWord(strings.Trim(word, ".,!:")) {
			return true
		}
	}
	return value != strings.TrimSpace(value)
}

var isMessageWord = wordSet(`is are must should not be too can't cannot your please required invalid incorrect least characters match`)

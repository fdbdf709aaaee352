package redact

import (
	"html"
	"strconv"
	"strings"
	"unicode"

	"interlock/internal/base/pattern"
)

const (
	// digestDigits is the length of the part of a placeholder that names its value.
	digestDigits = 12
	// minRestoredDigits is how much of that part must be left for a guess not to hit it.
	minRestoredDigits = 6
	// minNoticedDigits is how much of it tells a placeholder from a name such as phone_2.
	minNoticedDigits = 4
)

// These are for text that readEscaped has read.
var (
	// mentionShape is an opening bracket, a kind, a separator, digits, an ellipsis and a closing bracket, or else digits alone.
	mentionShape = pattern.Lazy(`((?:\[|<|\{\{?) ?)?(e-?mail|phone|card|iban|ssn|personal)([-_:\s]{0,3})([a-z]{0,11}[0-9][0-9a-z]*|[a-f]{6,}|x{4,})?(…|\.\.\.)?( ?(?:\]|>|\}\}?))?|[0-9a-f]{12,}`)
	// removedShape leaves out the text of a link.
	removedShape = pattern.Lazy(`\[ ?secret ?\](?:$|[^(]|\([^h])`)
)

var escapeShape = pattern.Lazy(`^(?:&#?\w{2,16};|%[0-7][0-9a-fA-F]|\\u[0-9a-fA-F]{4}|\\{1,4}[][_<>{}-])`)

// mention is a place where a text has a placeholder, or what a model has made of one.
type mention struct {
	start, end int
	// name is the table's placeholder that it stands for. It is empty unless there is exactly one.
	name string
}

// candidate is what may be a mention, in its parts.
type candidate struct {
	open, kind, separator, digits, ellipsis, close string
	// inWord is whether a letter or digit comes just before it, and last is whether nothing comes after.
	inWord, last bool
}

func (known index) mentions(text string) (mentions []mention) {
	f := fold(text, readEscaped)
	for _, match := range mentionShape().FindAllStringSubmatchIndex(f.text, -1) {
		part := func(n int) string { return f.text[max(match[2*n], 0):max(match[2*n+1], 0)] }
		start, end := match[0], match[1]
		c := candidate{open: part(1), kind: strings.ReplaceAll(part(2), "-", ""), separator: part(3), digits: part(4), ellipsis: part(5), close: part(6), last: end == len(f.text)}
		if c.kind == "" {
			c.digits = part(0)
		}
		c.inWord = c.open == "" && start > 0 && isAlphanumeric(f.text[start-1])
		name, isPlaceholder := c.resolve(known[c.digits[:min(len(c.digits), minNoticedDigits)]])
		if !isPlaceholder {
			continue
		}
		// A bracket with no partner belongs to the words around.
		if c.open == "" {
			end -= len(c.close)
		} else if c.close == "" && !c.last {
			start += len(c.open)
		}
		if c.close == "" && len(c.digits) == digestDigits {
			end -= len(c.ellipsis)
		}
		start, end = f.original(start, end)
		if name != "" && strings.HasSuffix(text[start:end], name) { // It is as issued, so a backslash before it is no escape.
			start = end - len(name)
		}
		mentions = append(mentions, mention{start: start, end: end, name: name})
	}
	return mentions
}

// index has a table's placeholders by their first digits.
type index map[string][]string

func (t Table) index() index {
	names := index{}
	for name := range t {
		if _, digits := splitName(name); len(digits) == digestDigits {
			names[digits[:minNoticedDigits]] = append(names[digits[:minNoticedDigits]], name)
		}
	}
	return names
}

func splitName(name string) (kind, digits string) {
	kind, digits, _ = strings.Cut(strings.Trim(name, "[]"), "_")
	return kind, digits
}

// resolve is given the known placeholders whose digits begin as the candidate's do.
func (c candidate) resolve(similar []string) (name string, isPlaceholder bool) {
	var fits []string
	for _, other := range similar {
		kind, digits := splitName(other)
		if kind == c.kind && len(c.digits) >= minRestoredDigits && strings.HasPrefix(digits, c.digits) {
			fits = append(fits, other)
		}
		isPlaceholder = isPlaceholder || digits == c.digits || kind == c.kind && strings.Contains(c.separator, "_")
	}
	if len(fits) == 1 {
		return fits[0], true
	}
	return "", isPlaceholder || len(fits) > 1 || c.looksLikePlaceholder()
}

// looksLikePlaceholder is for one that was made up, or that belongs to another conversation.
func (c candidate) looksLikePlaceholder() bool {
	hex := strings.Trim(c.digits, "0123456789abcdef") == ""
	numbered := strings.ContainsAny(c.digits, "0123456789")
	random := hex && numbered && strings.ContainsAny(c.digits, "abcdef")
	whole := len(c.digits) == digestDigits
	bracketed := strings.HasPrefix(c.open, "[")
	switch {
	case c.kind == "" || c.inWord:
		return false
	case !strings.Contains(c.separator, "_"):
		return bracketed && random && whole
	case !bracketed:
		return random && (whole || c.ellipsis != "" && len(c.digits) < digestDigits)
	case c.ellipsis != "" || c.last && c.close == "":
		return hex
	}
	return hex && whole || len(c.digits) >= minNoticedDigits && len(c.digits) <= digestDigits+2 && (numbered && (hex || whole) || strings.Trim(c.digits, "x") == "")
}

// readEscaped is readPlain in lower case, which also undoes the escapes of Markdown, HTML, URLs and JSON.
func readEscaped(text string) (rune, int) {
	r, size := readPlain(text)
	if r == '&' || r == '%' || r == '\\' {
		if escape := escapeShape().FindString(text[:min(len(text), 20)]); escape != "" {
			if meant := unescape(escape); meant != escape {
				r, _ = readPlain(meant)
				size = len(escape)
			}
		}
	}
	switch r {
	case '【', '〔', '〖', '⟦':
		return '[', size
	case '】', '〕', '〗', '⟧':
		return ']', size
	case '⟨', '〈', '《':
		return '<', size
	case '⟩', '〉', '》':
		return '>', size
	}
	return unicode.ToLower(r), size
}

func unescape(escape string) string {
	switch {
	case escape[0] == '&':
		return html.UnescapeString(escape)
	case escape[0] == '%' || escape[1] == 'u':
		code, _ := strconv.ParseUint(strings.TrimLeft(escape, `%\u`), 16, 16) // It has passed the pattern.
		return string(rune(code))
	}
	return escape[len(escape)-1:]
}

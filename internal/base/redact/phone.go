package redact

import (
	"cmp"
	"slices"
	"strings"

	"interlock/internal/base/pattern"
)

const (
	minPhone = 6
	maxPhone = 15
	// fullNational is the size at which a space ends a number. One with a country code takes one digit more.
	fullNational = 10
)

var (
	extension = pattern.Lazy(`^(?i:,? ?(?:x|ext\.?|extension|poste|durchwahl|ramal|доб\.?|内線) ?)\d{1,6}\b`)
	// thousands is the layout of an amount.
	thousands = pattern.Lazy(`^[123]3+$`)
	years     = pattern.Lazy(`^\(?(?:19|20)\d\d(?:\)|[-/ ]\d\d[-/ ]\d\d\b|[-/](?:19|20)\d\d$)|^20[0-3]\d(?:0[1-9]|1[0-2])[0-3]\d(?:\D|$|\d{4}$|\d{6}$)`)
	// unixTime is in seconds or milliseconds.
	unixTime      = pattern.Lazy(`^1[4-9]\d{8}(?:\d{3})?$`)
	byteBefore    = pattern.Lazy(`(?i)\b(?:\d[a-f]|[a-f]\d|[0-9a-f]{2} [a-f]{2}|buffer) $`)
	byteAfter     = pattern.Lazy(`(?i)^ (?:\d[a-f]|[a-f]\d|[a-f]{2} [0-9a-f]{2})\b`)
	chineseMobile = pattern.Lazy(`^1[3-9]\d{9}$`)
)

// dialled is a number as it would be written to be called.
type dialled struct {
	number
	// from and to take in its plus sign, brackets and extension.
	from, to                  int
	plus, bracketed, extended bool
}

func findPhonesAndSSNs(text string) (spans []span) {
	for n := range numbers(text, minPhone) {
		// A row of figures is not searched in its middle: a value begins it, follows another, or is set off in some way.
		for from, open := 0, true; from < len(n.groups); {
			if !open && !n.setOff(from) {
				from++
				continue
			}
			found, to := n.valueAt(from)
			open = found.kind != ""
			if open {
				spans, from = append(spans, found), to
			} else {
				from++
			}
		}
	}
	return spans
}

// setOff is whether a group begins something new: a line, a bracket, a word with dashes, or a number with a leading zero after a short one.
func (n number) setOff(i int) bool {
	afterOne := i == 1 && n.text[n.groups[i].start] == '0'
	return !n.tight(i) && (strings.ContainsAny(n.gap(i), "\n\t(") || len(n.gap(i)) > 1 || n.tight(i+1) || afterOne)
}

// valueAt reads a value from a group on, and returns the group after it. It tries the line first, and then a number that wraps.
func (n number) valueAt(from int) (found span, to int) {
	for _, wrap := range []bool{false, true} {
		d, end := n.dialledAt(from, wrap)
		if end == to || d.size() < minPhone || d.size() > maxPhone+2 || !wrap && d.plus && d.size() < fullNational && n.wraps(end) {
			continue
		}
		to = end
		inRow := n.gap(to) == " " && !d.plus && !d.bracketed && d.size() < fullNational && !n.tight(from+1)
		if kind := d.kind(wrap || inRow || n.longRow(to)); kind != "" {
			return span{start: d.from, end: d.to, kind: kind}, to
		}
	}
	return span{}, 0
}

// wraps is whether only a few digits follow a line break, which are then the rest of the number before it.
func (n number) wraps(i int) bool {
	return strings.Contains(n.gap(i), "\n") && len(n.groups)-i <= 4 && n.part(i, len(n.groups)).size() < 9
}

// longRow is whether the groups go on in the same way for longer than a second number would.
func (n number) longRow(i int) bool {
	return i > 1 && i+7 < len(n.groups) && n.gap(i) == " " && n.gap(i-1) == " " && n.groups[i].len() == n.groups[i-1].len()
}

func (n number) dialledAt(from int, wrap bool) (d dialled, to int) {
	d.from = n.groups[from].start
	lead := behind(n.text, d.from, 3)
	for _, sign := range []string{"(+", "+(", "+ (", "+ ", "+", "("} {
		closed := byteAt(n.text, n.groups[from].end) == ')' || strings.HasPrefix(n.gap(from+2), ")") && sign == "(+"
		if strings.HasSuffix(lead, sign) && (closed || !strings.Contains(sign, "(")) {
			d.from, d.plus, d.bracketed = d.from-len(sign), strings.Contains(sign, "+"), closed
			break
		}
	}
	full := fullNational
	if strings.HasPrefix(n.text[n.groups[from].start:], "00") {
		full += 3
	} else if d.plus || d.bracketed {
		full++
	}
	size := n.groups[from].len()
	for to = from + 1; to < len(n.groups) && size <= maxPhone+2 && n.continues(to, size, full, wrap); to++ {
		if strings.Contains(n.gap(to), ")") && n.text[n.groups[to-1].start:n.groups[to-1].end] == "0" {
			full++
		}
		d.bracketed = d.bracketed || strings.Contains(n.gap(to), "(")
		size += n.groups[to].len()
	}
	d.number = n.part(from, to)
	d.to = d.end()
	if rest := ahead(n.text, d.to, 24); rest != "" && !isDigit(byteAt(rest, 1)) || strings.HasPrefix(rest, "x") {
		d.to += len(extension().FindString(rest))
	}
	d.extended = d.to > d.end()
	return d, to
}

// continues is whether a group belongs to a phone number that has some digits so far.
func (n number) continues(i, size, full int, wrap bool) bool {
	gap, length := n.gap(i), n.groups[i].len()
	switch {
	case strings.Contains(gap, "/"):
		return size < 7 && !strings.ContainsAny(gap, "()")
	case n.tight(i):
		return true
	case strings.Contains(gap, "\n") && !wrap, strings.Contains(gap, "\t"):
		return false
	case strings.Contains(gap, "("):
		return (size == 1 || size <= 5 && full > fullNational) && !strings.Contains(gap, "\n") && byteAt(n.text, n.groups[i].end) == ')'
	case strings.Contains(gap, ")"):
		return size <= 9 && strings.Contains(behind(n.text, n.groups[i].start, 14), "(")
	case size <= 5 && n.tight(i+1) && n.tight(i+2) && n.part(i, i+3).layout() == "334": // A ZIP code or a count, and then a whole number.
		return size == 1 || full > fullNational
	}
	if full == fullNational+1 && size == full && length == 2 && n.groups[i-1].len() <= 3 { // The longest numbers, in small groups.
		return i == len(n.groups)-1
	}
	return size < full && size+length <= maxPhone+2 && (size < 7 || length > 1 && size+length <= full+4)
}

// kind judges a number by its shape and by the words around. One that is doubtful, as in a row of figures, needs more of them.
func (d dialled) kind(doubtful bool) Kind {
	around := contextOf(d.text, d.from, d.to)
	if around.after && strings.Contains(d.text[d.from:d.to], "\n") { // The word is about the last line alone.
		around.cue = noCue
	}
	named := around.distance == 0 && (around.cue == phoneCue || around.cue == ssnCue)
	if joinedAfter(d.text, d.to) || joinedBefore(d.text, d.from) && !named && !d.followsAnother() {
		return ""
	}
	switch {
	case d.plus:
		return kindIf(phone, d.international(around))
	case around.cue == ssnCue && around.distance <= 3 && d.size() == 9:
		return ssn
	case around.other() && around.distance == 0, around.amount:
		return ""
	case d.layout() == "324" && d.gap(1) == d.gap(2) && (d.gap(1) == "-" || !doubtful) && !named:
		return ssn
	case d.size() > maxPhone+2 || years().MatchString(d.text[d.from:d.to]) && !named:
		return ""
	}
	return kindIf(phone, d.cued(around) || d.national(around, doubtful))
}

func kindIf(kind Kind, is bool) Kind {
	if is {
		return kind
	}
	return ""
}

// followsAnother is for the second of two numbers with a slash between them.
func (d dialled) followsAnother() bool {
	before := behind(d.text, d.from, 9)
	return strings.HasSuffix(before, "/") && count(before, isDigit) >= 6 && count(before, isLetter) == 0
}

// decimal is whether the number is written as a fraction is.
func (d dialled) decimal() bool {
	last := len(d.groups) - 1
	return d.gap(last) == "." && d.gap(last-1) != "." && (last == 1 || d.groups[last].len() <= 2)
}

func (d dialled) international(around context) bool {
	if around.cue == phoneCue && around.distance <= 3 || around.cue == callCue && around.distance == 0 {
		return d.size() >= 7
	}
	if len(d.groups) == 1 && (d.text[d.start()] == '0' || strings.HasSuffix(d.digits(), "000000")) {
		return false
	}
	// Registries of domains write +1.2025550143.
	fraction := d.decimal() && (d.groups[0].len() > 3 || d.size() < 11 || d.size() > 13)
	sum := d.text[d.from+1] == ' ' && (len(d.groups) < 3 || d.groups[0].len() > 3)
	if len(d.groups) == 1 {
		return d.size() >= 9 && d.size() <= maxPhone && !sum && !around.amount
	}
	return d.size() >= 8 && !fraction && !sum && !around.amount && !years().MatchString(d.text[d.start():d.end()])
}

// cued is for a number that only the words around show to be a phone's.
func (d dialled) cued(around context) bool {
	if around.cue != phoneCue && around.cue != callCue {
		return false
	}
	strong := around.cue == phoneCue
	named := strong && around.distance == 0
	switch size := d.size(); {
	case named:
		return size >= 7 || len(d.groups) > 1 && !d.decimal() || !around.after
	case d.decimal() || size > 13 || strings.Contains(d.layout()[1:], "1"):
		return false
	case len(d.groups) > 1:
		return (size >= 7 || len(d.groups) == 3) && (strong || around.distance <= 4)
	case unixTime().MatchString(d.digits()) || around.distance > 0 && d.counts():
		return false
	case strong:
		return size >= 8 && around.distance <= 2
	default:
		return !around.after && (size >= 7 && around.distance == 0 || size >= 10 && around.distance <= 2)
	}
}

// national is for the shapes that need no words.
func (d dialled) national(around context, doubtful bool) bool {
	size, layout, digits := d.size(), d.layout(), d.digits()
	switch {
	case size < 7 || strings.HasPrefix(digits, "000") || d.gap(1) == "." && d.groups[0].len() == 1 && layout != "1334":
		return false
	case d.bracketed:
		return size >= 8 && size <= 14 && !strings.HasSuffix(layout, "1") && !d.decimal()
	case d.extended && size >= fullNational:
		return true
	case layout == "334" || layout == "1334" && digits[0] == '1' || layout == "3334" && digits[:3] == "001":
		return !doubtful || d.tight(1) || digits[0] > '1'
	case doubtful || d.decimal() || d.inDump() || layout[0] == '1' && len(layout) == 2 || strings.Contains(layout[1:], "1") && digits[:2] != "00" || strings.HasSuffix(layout, "1"):
		return false
	case len(d.groups) == 1 && digits[0] != '0':
		return around.unspaced && !around.other() && chineseMobile().MatchString(digits)
	case len(d.groups) == 1:
		return !around.other() && digits[1] != '0' && (size == 10 || size == 11) && !d.counts()
	case digits[:2] == "00":
		return size >= 11 && size <= maxPhone+1 && strings.Trim(layout, "2") != "" && strings.Trim(layout, "4") != ""
	case digits[0] == '0':
		zip := layout == "54" && d.gap(1) == "-"
		return size >= 9 && size <= 13 && !zip && layout != "444" && (size == 10 || strings.Trim(layout, "2") != "")
	}
	// What is left has no mark of a phone number but its grouping, so it counts only in a sentence.
	return around.prose && !around.other() && size >= 8 && size <= 11 && len(d.groups) >= 3 && strings.Trim(layout[1:], "234") == "" &&
		d.groups[0].len() <= 4 && !thousands().MatchString(layout) && !d.ascends() && (d.gap(1) != "." || d.groups[0].len() > 2)
}

// counts is whether the digits go up from zero, as an example's do.
func (d dialled) counts() bool {
	const counting = "01234567890"
	return d.size() <= len(counting) && d.digits() == counting[:d.size()]
}

// inDump is whether the number stands among bytes in hexadecimal.
func (d dialled) inDump() bool {
	return strings.Trim(d.layout(), "24") == "" && (byteBefore().MatchString(behind(d.text, d.from, 8)) || byteAfter().MatchString(ahead(d.text, d.to, 8)))
}

// ascends is whether four or more groups are in order, as a list of sizes is.
func (d dialled) ascends() bool {
	return len(d.groups) >= 4 && slices.IsSortedFunc(d.groups, func(a, b group) int {
		return cmp.Or(a.len()-b.len(), strings.Compare(d.text[a.start:a.end], d.text[b.start:b.end]))
	})
}

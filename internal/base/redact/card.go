package redact

import (
	"strings"

	"interlock/internal/base/pattern"
)

const (
	minCard = 12
	maxCard = 19
)

var (
	// usualCard is what nearly all cards are: Visa, Mastercard, Mir, Discover, UnionPay, JCB, RuPay and others of 16 digits, and American Express.
	usualCard = pattern.Lazy(`^(?:(?:[456]\d|2[2-7]|35)\d{14}|3[47]\d{13})$`)
	// rareCard is the other lengths and issuers: Visa, Maestro, Diners Club, JCB, Mir, UATP, and national schemes. Timestamps are in none of them.
	rareCard = pattern.Lazy(`^(?:4\d{12,18}|(?:5[06-8]|6\d|06)\d{10,17}|3[0689]\d{12,17}|35\d{13,17}|220\d{13,16}|(?:1\d{3}|2131)\d{11}|(?:3\d|8[1268]|9[0-9])\d{14}|(?:81|9704)\d{15,17})$`)
	// printedLayout is how cards are grouped on the plastic and in forms.
	printedLayout = pattern.Lazy(`^(?:\+|444[1-7]?|4444[1-3]|46[45]|445|456|4333|6\+|88)$`)
)

func findCards(text string) (spans []span) {
	for n := range numbers(text, minCard) {
		// Of two readings that overlap, the first is taken, and the other too if it would leave digits in the clear.
		var others []span
		from := 0
		for i := range n.groups {
			to := n.cardEnd(i, from)
			if to == 0 {
				continue
			}
			found := span{start: n.groups[i].start, end: n.groups[to-1].end, kind: card}
			if i >= from {
				spans, from = append(spans, found), to
				others = others[:len(others)-overlapping(others, found)]
			} else if to > from {
				others = append(others, found)
			}
		}
		spans = append(spans, others...)
	}
	return spans
}

// overlapping counts the spans at the end of a list that reach into another.
func overlapping(spans []span, other span) (n int) {
	for n < len(spans) && spans[len(spans)-1-n].end > other.start {
		n++
	}
	return n
}

// cardEnd returns the group after the longest card that begins at a group, or zero. The card before ended at previous.
func (n number) cardEnd(from, previous int) (end int) {
	var digits [maxCard]byte
	size := 0
	for to := from + 1; to <= len(n.groups); to++ {
		g := n.groups[to-1]
		if size+g.len() > maxCard || strings.ContainsAny(n.gap(to-1), "()") && to-1 > from {
			break
		}
		size += copy(digits[size:], n.text[g.start:g.end])
		if size >= minCard && luhn(digits[:size]) && n.isCard(from, to, previous) {
			end = to
		}
	}
	return end
}

// isCard judges groups that have passed Luhn's check, as one number in ten does.
func (n number) isCard(from, to, previous int) bool {
	c := n.part(from, to)
	printed, whole := printedLayout().MatchString(c.layout()), (from == 0 || from == previous) && to == len(n.groups)
	if !printed && from > 0 && from != previous && n.gap(from) == c.gap(1) {
		return false
	}
	digits := c.digits()
	usual := usualCard().MatchString(digits)
	if !usual && !rareCard().MatchString(digits) || len(c.groups) == 2 && c.gap(1) == "." {
		return false
	}
	around := contextOf(n.text, c.start(), c.end())
	fraction := n.gap(from) == "." && c.gap(1) != "." && n.groups[from-1].len() < minCard
	labelled := around.cue == otherCue && around.distance == 0
	switch {
	case around.cue == cardCue && around.distance <= 3 && (printed || usual || whole):
		return !fraction || around.distance == 0
	case labelled && (!usual || !around.listed): // A list of orders may have run on into a card.
		return usual && whole && c.layout() == "4444"
	case fraction, n.embedded(from, to):
		return false
	case !usual && c.explained(around):
		return false
	case !printed:
		return whole && usual && !strings.Contains(c.layout(), "77") && !around.amount
	}
	return len(c.groups) == 1 || n.standsOut(from, to, previous, usual)
}

// explained is whether a number is more likely a phone's, an amount, an account's or a field of an ARN than a rare card's.
func (n number) explained(around context) bool {
	labelled := around.distance == 0 && !around.after && (around.cue == phoneCue || around.cue == figureCue && len(n.groups) == 1)
	before := byteAt(n.text, n.start()-1)
	return labelled || around.amount || before == '+' || before == ':' && byteAt(n.text, n.end()) == ':'
}

// embedded is whether some groups are only a part of a word, such as a UUID.
func (n number) embedded(from, to int) bool {
	c := n.part(from, to)
	return n.gap(from) != "/" && joinedBefore(n.text, c.start()) || joinedAfter(n.text, c.end())
}

// standsOut is whether a card's groups can be told from those beside them, which a row of a table or a parcel's number cannot.
// A usual card may have one like group on each side, such as an expiry date.
func (n number) standsOut(from, to, previous int, usual bool) bool {
	if n.isParcel() {
		return false
	}
	gap := n.gap(from + 1)
	like := func(i, side int) bool {
		return i >= 0 && i < len(n.groups) && n.groups[i].len() == 4 && n.gap(side) == gap
	}
	before := from != previous && like(from-1, from) && (!usual || like(from-2, from-1))
	after := like(to, to) && (!usual || like(to+1, to+1))
	return !before && (!after || (from == 0 || from == previous) && n.cardFollows(to))
}

func (n number) cardFollows(from int) bool {
	for to := from + 1; to <= min(from+5, len(n.groups)); to++ {
		if c := n.part(from, to); c.size() >= minCard && c.size() <= maxCard && luhn([]byte(c.digits())) {
			return true
		}
	}
	return false
}

// isParcel is for the US Postal Service's 22 digits, which are printed in fours.
func (n number) isParcel() bool {
	return len(n.groups) == 6 && n.layout() == "444442" && n.text[n.start()] == '9'
}

func luhn(digits []byte) bool {
	sum := 0
	for i, digit := range digits {
		value := int(digit - '0')
		if (len(digits)-i)%2 == 0 {
			value = value*2/10 + value*2%10
		}
		sum += value
	}
	return sum%10 == 0
}

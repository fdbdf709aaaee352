package origin

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"interlock/internal/base/pattern"
)

const (
	monthName = `(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t(?:ember)?)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)`
	ordinal   = `(?:st|nd|rd|th)?`
	through   = `(?: ?[-–] ?| (?:to|until|till|through) (?:the )?)`
	inYear    = `(?:,? (?P<year>(?:19|20)\d\d)\b)?`
)

var (
	// writtenDate has a range's other day as "also", and a number that could be the day or the month as "first" or "second".
	writtenDate = pattern.Lazy(`(?i)\b(?:(?P<year>\d{4})[-/.年](?P<month>\d\d?)[-/.月](?P<day>\d\d?)` +
		`|(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4})` +
		`|(?P<first>\d\d?)[-/](?P<second>\d\d?)[-/](?P<year>\d{4})` +
		`|(?:(?P<also>\d\d?)` + ordinal + through + `)?(?P<day>\d\d?)` + ordinal + `(?: of)? (?P<month>` + monthName + `)\b` + inYear +
		`|(?P<month>` + monthName + `)\.? (?:the )?(?P<day>\d\d?)` + ordinal + `\b(?:` + through + `(?P<also>\d\d?)` + ordinal + `\b)?` + inYear + `)`)
	// runsOn follows a number that was not a day after all.
	runsOn    = pattern.Lazy(`^(?i:[:.,/_]?\d|-\d\d?\b[^:/.-]|[a-su-z_]| ?[ap]\.?m\b)`)
	joinsDays = pattern.Lazy(`^(?i:` + through + `| and )$`)
)

// date is one in a text. Its year is zero if it has none.
type date struct {
	start, end       int
	year, month, day int
}

// datesIn leaves out what could be either of two days, such as 03/04/2027.
func datesIn(text string) (dates []date) {
	for _, at := range writtenDate().FindAllStringSubmatchIndex(text, -1) {
		part := partsOf(writtenDate(), text, at)
		d := date{start: at[0], end: at[1], year: number(part["year"]), month: monthOf(part["month"]), day: number(part["day"])}
		first, second := number(part["first"]), number(part["second"])
		if first > 12 || second > 12 || (first == second && first > 0) {
			d.day, d.month = max(first, second), min(first, second)
		}
		inWord := at[0] > 0 && strings.ContainsRune("-_/:.", rune(text[at[0]-1]))
		whole := !runsOn().MatchString(text[at[1]:])
		if !inWord && (whole || part["also"] != "") {
			dates = append(dates, d)
		}
		if !inWord && whole && part["also"] != "" {
			d.day = number(part["also"])
			dates = append(dates, d)
		}
	}
	shareYears(text, dates)
	return dates
}

// shareYears gives both ends of a range the year that one of them has.
func shareYears(text string, dates []date) {
	for i := 1; i < len(dates); i++ {
		from, to := &dates[i-1], &dates[i]
		if from.end > to.start || !joinsDays().MatchString(text[from.end:to.start]) {
			continue
		}
		newYear := 0
		if to.month < from.month {
			newYear = 1
		}
		if from.year == 0 && to.year > 0 {
			from.year = to.year - newYear
		} else if to.year == 0 && from.year > 0 {
			to.year = from.year + newYear
		}
	}
}

// days are those that a date can mean. With no year, they are the last before it was said and the next after.
func (d date) days(said time.Time) (days []time.Time) {
	years := []int{d.year}
	if d.year == 0 {
		years = []int{said.Year() - 1, said.Year(), said.Year() + 1}
	}
	for _, year := range years {
		day := time.Date(year, time.Month(d.month), d.day, 0, 0, 0, 0, time.UTC)
		near := !said.IsZero() && day.Sub(said).Abs() < 364*24*time.Hour
		if day.Day() == d.day && int(day.Month()) == d.month && (d.year > 0 || near) {
			days = append(days, day)
		}
	}
	return days
}

// partsOf returns the named groups that took part in a match.
func partsOf(expression *regexp.Regexp, text string, at []int) map[string]string {
	parts := map[string]string{}
	for i, name := range expression.SubexpNames() {
		if name != "" && at[2*i] >= 0 {
			parts[name] = strings.ToLower(text[at[2*i]:at[2*i+1]])
		}
	}
	return parts
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits) // What is missing is zero.
	return n
}

func monthOf(written string) int {
	names := strings.Fields("jan feb mar apr may jun jul aug sep oct nov dec")
	return cmp.Or(number(written), 1+slices.Index(names, written[:min(3, len(written))]))
}

package origin

import (
	"slices"
	"strings"
	"time"

	"interlock/internal/base/pattern"
)

// maxApart is how many bytes can stand between a time and its date.
const maxApart = 40

var (
	writtenTime = pattern.Lazy(`(?:\b|T)(?:(?P<hour>\d\d?)(?:[:.](?P<minute>\d\d))? ?(?P<half>[apAP])\.?[mM](?:\.|\b)|(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d))?|(?P<noon>(?i:noon|midday))\b)` +
		`(?: ?(?P<utc>Z|UTC|GMT)\b)?(?:(?P<sign>\+|-)(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?\b| (?P<named>[A-Z]{1,3}T|[A-Z]\w+ [Tt]ime)\b)?`)
	endsSentence = pattern.Lazy(`[!?\n]|\. [A-Z]`)
)

// timeKeys are the meanings of the dates and times in a text. A time goes with the nearest date of its sentence.
func timeKeys(text string, said time.Time) (keys []string) {
	if !strings.ContainsAny(text, "0123456789") {
		return nil
	}
	dates := datesIn(text)
	for _, d := range dates {
		for _, day := range d.days(said) {
			keys = append(keys, instant{Time: day, hasDate: true}.given()...)
		}
	}
	for _, at := range writtenTime().FindAllStringSubmatchIndex(text, -1) {
		for _, clock := range clocksOf(partsOf(writtenTime(), text, at), at[0] > 0 && text[at[0]] == 'T') {
			keys = append(keys, clock.given()...)
			for _, day := range nearest(text, dates, at[0], at[1]).days(said) {
				keys = append(keys, clock.on(day).given()...)
			}
		}
	}
	return keys
}

// clocksOf returns one time of day, or two for a range such as 09:00-10:00, which only ISO 8601 would take for an offset.
func clocksOf(part map[string]string, iso bool) []instant {
	hour, minute, second := number(part["hour"]), number(part["minute"]), number(part["second"])
	if hour > 23 || minute > 59 || second > 59 || (part["half"] != "" && hour > 12) {
		return nil
	}
	if part["half"] != "" || part["noon"] != "" {
		hour = hour%12 + map[string]int{"p": 12, "": 12}[part["half"]]
	}
	offset := number(part["sign"]+"1") * (number(part["hours"])*3600 + number(part["minutes"])*60)
	clock := instant{Time: time.Date(0, 1, 1, hour, minute, second, 0, time.UTC), hasTime: true}
	switch {
	case part["sign"] == "-" && part["utc"] == "" && !iso:
		return append(clocksOf(map[string]string{"hour": part["hours"], "minute": part["minutes"]}, false), clock)
	case part["named"] != "":
		clock.zone = namedZone
	case part["utc"]+part["sign"] != "":
		clock.Time, clock.zone = time.Date(0, 1, 1, hour, minute, second, 0, time.FixedZone("", offset)), knownZone
	}
	return []instant{clock}
}

func (i instant) on(day time.Time) instant {
	i.Time, i.hasDate = time.Date(day.Year(), day.Month(), day.Day(), i.Hour(), i.Minute(), i.Second(), 0, i.Location()), true
	return i
}

// nearest returns the date that is closest to a part of a text, which is zero if none is close.
func nearest(text string, dates []date, start, end int) (found date) {
	next, _ := slices.BinarySearchFunc(dates, start, func(d date, at int) int { return d.start - at })
	least := 2 * maxApart
	for _, d := range dates[max(0, next-1):min(len(dates), next+1)] {
		from := min(d.end, end)
		between := text[from:max(from, d.start, start)]
		apart := len(between)
		if apart > maxApart || endsSentence().MatchString(between) {
			continue
		}
		if joinsDays().MatchString(between) {
			apart += maxApart // It is more likely the other end of a range.
		}
		if apart < least {
			found, least = d, apart
		}
	}
	return found
}

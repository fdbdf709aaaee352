package origin

import (
	"strings"
	"time"
)

// instant is a date, a time of day, or both.
type instant struct {
	time.Time
	hasDate, hasTime bool
	zone             zone
}

// zone is what is known of an instant's time zone.
type zone int

const (
	noZone zone = iota
	// knownZone is an offset, or UTC.
	knownZone
	// namedZone is such as "CST", which could be any of several.
	namedZone
)

// parseInstant reads a whole value as ISO 8601 writes it, with a T or a space.
func parseInstant(text string) (instant, bool) {
	if len(text) < len("15:04") || len(text) > len(time.RFC3339Nano) || !isDigit(text, 0) {
		return instant{}, false
	}
	text = strings.Replace(text, " ", "T", 1)
	for _, layout := range []string{time.DateOnly, "2006-01-02T15:04", "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00", time.RFC3339, "15:04", time.TimeOnly} {
		at, err := time.Parse(layout, text)
		if err != nil {
			continue
		}
		found := instant{Time: at, hasDate: strings.HasPrefix(layout, time.DateOnly), hasTime: layout != time.DateOnly}
		if strings.HasSuffix(layout, "Z07:00") {
			found.zone = knownZone
		}
		return found, true
	}
	return instant{}, false
}

func (i instant) dateKey() string  { return i.Format("date 2006-01-02") }
func (i instant) timeKey() string  { return i.Format("time 15:04:05.999999999") }
func (i instant) clockKey() string { return i.dateKey() + " " + i.timeKey() }
func (i instant) exactKey() string { return i.UTC().Format("at " + time.RFC3339Nano) }

// given are the meanings of an instant that someone gave. With no zone it may be written as UTC, but with no other offset.
func (i instant) given() []string {
	switch {
	case !i.hasDate:
		return []string{i.timeKey()}
	case !i.hasTime:
		return []string{i.dateKey(), i.clockKey(), i.exactKey()} // A day is often written as its midnight.
	case i.zone == namedZone:
		return []string{i.dateKey(), i.timeKey(), i.clockKey()}
	default:
		return []string{i.dateKey(), i.timeKey(), i.clockKey(), i.exactKey()}
	}
}

// sought is the meaning that would account for an instant in a call.
func (i instant) sought() []string {
	switch {
	case !i.hasDate:
		return []string{i.timeKey()}
	case !i.hasTime:
		return []string{i.dateKey()}
	case i.zone == noZone:
		return []string{i.clockKey()}
	default:
		return []string{i.exactKey()}
	}
}

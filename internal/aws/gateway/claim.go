package gateway

import (
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"interlock/internal/base/strict"
)

// claim is one JSON value, which is known to be valid. It is empty if the token lacks it.
type claim string

func (c claim) kind() jsontext.Kind { return jsontext.Value(c).Kind() }

func (c claim) isName() bool {
	return c.kind() == jsontext.KindString || c.kind() == jsontext.KindNumber
}

// text is a string's own text, nothing for null, and otherwise the JSON.
func (c claim) text() string {
	if c == "" || c.kind() == jsontext.KindNull {
		return ""
	}
	if c.kind() == jsontext.KindString {
		text, _ := jsontext.AppendUnquote(nil, []byte(c))
		return string(text)
	}
	value := jsontext.Value(c)
	_ = value.Compact()
	return string(value)
}

// names returns the items of an array, if all are strings or numbers.
func (c claim) names() (items []claim, ok bool) {
	var values []jsontext.Value
	if c.kind() != jsontext.KindBeginArray || strict.Decode([]byte(c), &values) != nil {
		return nil, false
	}
	for _, value := range values {
		if !claim(value).isName() {
			return nil, false
		}
		items = append(items, claim(value))
	}
	return items, true
}

// flattensTo reports whether the gateway could have made flat of a claim.
// How it writes null or an object is not documented, and neither can be an ID, a tenant or a role.
func (c claim) flattensTo(flat string) bool {
	switch c.kind() {
	case jsontext.KindString, jsontext.KindTrue, jsontext.KindFalse:
		return flat == c.text()
	case jsontext.KindNumber:
		written, err := strconv.ParseFloat(flat, 64)
		exact, _ := strconv.ParseFloat(string(c), 64)
		return err == nil && written == exact
	default:
		items, ok := c.names()
		return !ok || listFlattensTo(items, flat)
	}
}

// listFlattensTo matches "[a b]", an item at a time.
func listFlattensTo(items []claim, flat string) bool {
	if len(items) == 0 {
		return flat == "[]"
	}
	words := strings.Split(strings.TrimSuffix(strings.TrimPrefix(flat, "["), "]"), " ")
	for _, item := range items {
		n := 1 + strings.Count(item.text(), " ")
		if n > len(words) || !item.flattensTo(strings.Join(words[:n], " ")) {
			return false
		}
		words = words[n:]
	}
	return len(words) == 0
}

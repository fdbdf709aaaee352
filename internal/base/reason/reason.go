// Package reason finds why a downstream refused a request, in words that are fit to pass on.
package reason

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"interlock/internal/base/redact"
)

const maxReasonRunes = 300

// reasonFields are the usual names of an error's parts, in the order in which they are told, and in lower case without "_".
var reasonFields = []string{
	"field", "code", "errorcode", "title", "error", "reason", "message", "errormessage", "msg", "detail",
	"description", "errordescription", "explanation", "errors", "messages", "errormessages", "details", "type",
}

var lastWord = regexp.MustCompile(`[[:graph:]]+$`)

// In finds the words of a refusal. The rest of a JSON body stays out, since it can be a whole record.
func In(body []byte) string {
	var value any
	if json.Unmarshal(body, &value) == nil {
		return strings.Join(slices.Compact(phrases(value, false)), "; ")
	}
	text := strings.TrimSpace(string(body))
	if strings.IndexAny(text, "<{[") == 0 { // A page, or JSON that was cut short.
		return ""
	}
	return text
}

func phrases(value any, inError bool) (found []string) {
	switch v := value.(type) {
	case string:
		if v != "" && v != "about:blank" {
			return []string{v}
		}
	case []any:
		for _, member := range v {
			found = append(found, phrases(member, inError)...)
		}
	case map[string]any:
		return fieldPhrases(v, inError)
	}
	return found
}

func fieldPhrases(object map[string]any, inError bool) (found []string) {
	names := slices.Sorted(maps.Keys(object))
	for _, usual := range reasonFields {
		for _, name := range names {
			if strings.EqualFold(strings.ReplaceAll(name, "_", ""), usual) {
				found = append(found, phrases(object[name], true)...)
			}
		}
	}
	if len(found) > 0 || (!inError && len(names) > 1) {
		return found
	}
	for _, name := range names { // Such as {"errors": {"seats": ["must be at most 5"]}}.
		for _, phrase := range phrases(object[name], inError) {
			found = append(found, name+": "+phrase)
		}
	}
	return found
}

// Line is a reason on one line, without some secrets or whatever is shaped like one.
func Line(text string, secrets ...string) string {
	text = strings.ToValidUTF8(redact.Secrets{}.With(secrets...).Text(text), " ")
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " ")
}

// Excerpt never cuts inside a word of ASCII, since half of a secret or an address would escape redaction later.
func Excerpt(text string) string {
	runes := []rune(text)
	if len(runes) <= maxReasonRunes {
		return text
	}
	return lastWord.ReplaceAllString(string(runes[:maxReasonRunes]), "") + "…"
}

package redact

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"interlock/internal/base/strict"
)

// rewriteJSON returns raw itself if it is not JSON, or change leaves its value as it was.
func rewriteJSON(raw json.RawMessage, change func(any) any) json.RawMessage {
	var value any
	if strict.KeepNumbers(raw, &value) != nil {
		return raw
	}
	before, _ := json.Marshal(value) // Both have been JSON before.
	after, _ := json.Marshal(change(value))
	if bytes.Equal(before, after) {
		return raw
	}
	return after
}

// Steps splits a path into names.
func Steps(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == '.' })
}

func remove(value any, path []string) {
	strict.At(value, path[:len(path)-1], func(parent any) any {
		object, _ := parent.(map[string]any)
		delete(object, path[len(path)-1])
		return parent
	})
}

// mapKeys is for objects whose keys are data, such as orders by email address.
func mapKeys(value any, change func(string) string) any {
	return strict.Walk(value, func(n strict.Node) any {
		object, isObject := n.Value.(map[string]any)
		if !isObject {
			return n.Value
		}
		changed := make(map[string]any, len(object))
		for _, key := range slices.Sorted(maps.Keys(object)) {
			changed[change(key)] = object[key]
		}
		return changed
	})
}

// mapText changes every string and every key.
func mapText(value any, change func(string) string) any {
	return mapKeys(strict.Strings(value, func(_, text string) string { return change(text) }), change)
}

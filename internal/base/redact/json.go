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

// at changes the values at a path, which steps through lists.
func at(value any, path []string, change func(any) any) any {
	if list, isList := value.([]any); isList {
		for i := range list {
			list[i] = at(list[i], path, change)
		}
		return list
	}
	if len(path) == 0 {
		return change(value)
	}
	if object, _ := value.(map[string]any); object[path[0]] != nil {
		object[path[0]] = at(object[path[0]], path[1:], change)
	}
	return value
}

func remove(value any, path []string) {
	at(value, path[:len(path)-1], func(parent any) any {
		object, _ := parent.(map[string]any)
		delete(object, path[len(path)-1])
		return parent
	})
}

// mapStrings changes every string, given the name of the field that it is in.
func mapStrings(value any, change func(name, text string) string) any {
	var walk func(name string, value any) any
	walk = func(name string, value any) any {
		switch v := value.(type) {
		case string:
			return change(name, v)
		case []any:
			for i := range v {
				v[i] = walk(name, v[i])
			}
		case map[string]any:
			for key := range v {
				v[key] = walk(key, v[key])
			}
		}
		return value
	}
	return walk("", value)
}

// mapKeys is for objects whose keys are data, such as orders by email address.
func mapKeys(value any, change func(string) string) any {
	switch v := value.(type) {
	case []any:
		for i := range v {
			v[i] = mapKeys(v[i], change)
		}
	case map[string]any:
		changed := make(map[string]any, len(v))
		for _, key := range slices.Sorted(maps.Keys(v)) {
			changed[change(key)] = mapKeys(v[key], change)
		}
		return changed
	}
	return value
}

// mapText changes every string and every key.
func mapText(value any, change func(string) string) any {
	return mapKeys(mapStrings(value, func(_, text string) string { return change(text) }), change)
}

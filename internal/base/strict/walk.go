package strict

import (
	"maps"
	"slices"
	"strconv"
)

// Node is a value in decoded JSON, and where it is.
type Node struct {
	Value any
	// Path has the names and indexes that lead to it, and Names only the names. Both are reused for the next node.
	Path, Names []string
}

// Walk gives each value to visit, from the inside out and in the order of the names, and puts what it returns in its place.
func Walk(value any, visit func(Node) any) any { return Node{Value: value}.walk(visit) }

func (n Node) walk(visit func(Node) any) any {
	switch value := n.Value.(type) {
	case []any:
		for i, item := range value {
			value[i] = Node{item, append(n.Path, strconv.Itoa(i)), n.Names}.walk(visit)
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			value[name] = Node{value[name], append(n.Path, name), append(n.Names, name)}.walk(visit)
		}
	}
	return visit(n)
}

// At is Walk for the values that some names lead to, through any lists. It leaves out nulls, and the lists themselves.
func At(value any, names []string, change func(any) any) any {
	return Walk(value, func(n Node) any {
		if _, isList := n.Value.([]any); isList || n.Value == nil || !slices.Equal(n.Names, names) {
			return n.Value
		}
		return change(n.Value)
	})
}

// Strings is Walk for strings. It gives each with the name of the field that it is in.
func Strings(value any, change func(name, text string) string) any {
	return Walk(value, func(n Node) any {
		text, isString := n.Value.(string)
		switch {
		case !isString:
			return n.Value
		case len(n.Names) == 0:
			return change("", text)
		default:
			return change(n.Names[len(n.Names)-1], text)
		}
	})
}

// Texts lists the strings in decoded JSON.
func Texts(value any) (texts []string) {
	Strings(value, func(_, text string) string {
		texts = append(texts, text)
		return text
	})
	return texts
}

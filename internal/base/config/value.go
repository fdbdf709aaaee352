package config

import (
	"encoding/json"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
)

// Value is YAML of no fixed shape, as decoded JSON. A number is kept as it was typed, and one that JSON lacks, such as 007, is text.
type Value struct{ JSON any }

// UnmarshalYAML reads the node.
func (v *Value) UnmarshalYAML(node ast.Node) (err error) {
	v.JSON, err = valueOf(node)
	return err
}

func valueOf(node ast.Node) (any, error) {
	switch n := node.(type) {
	case *ast.MappingNode:
		object := map[string]any{}
		for _, pair := range n.Values {
			value, err := valueOf(pair.Value)
			if err != nil {
				return nil, err
			}
			var key ast.Node = pair.Key
			if explicit, is := key.(*ast.MappingKeyNode); is {
				key = explicit.Value
			}
			object[key.GetToken().Value] = value
		}
		return object, nil
	case *ast.SequenceNode:
		list := []any{}
		for _, item := range n.Values {
			value, err := valueOf(item)
			if err != nil {
				return nil, err
			}
			list = append(list, value)
		}
		return list, nil
	case *ast.IntegerNode, *ast.FloatNode, *ast.InfinityNode, *ast.NanNode:
		if text := n.GetToken().Value; !json.Valid([]byte(text)) {
			return text, nil
		}
		return json.Number(n.GetToken().Value), nil
	case *ast.StringNode, *ast.LiteralNode, *ast.BoolNode, *ast.NullNode:
		return n.(ast.ScalarNode).GetValue(), nil
	default:
		return nil, &yaml.SyntaxError{Token: node.GetToken(), Message: "an anchor, an alias or a tag cannot be used here; write the value out"}
	}
}

package stack

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

const tableType = "AWS::DynamoDB::Table"

// document is a template that is being put together. The zero value is empty.
type document struct{ entries []*entry }

// entry is one parameter, resource or the like, and the fragment that first gave it.
type entry struct {
	section    string
	key, value *yaml.Node
	from       string
}

// add joins a fragment in. A parameter or a resource with no Type changes the one of that name, as Globals does.
// Anything else may be given twice only if it is the same, so that two tools can share a parameter.
func (d *document) add(f fragment) (err error) {
	for _, section := range sections() {
		for key, value := range pairs(lookUp(f.root, section)) {
			typed := section == "Parameters" || section == "Resources"
			changes := typed && lookUp(value, "Type") == nil
			i := slices.IndexFunc(d.entries, func(e *entry) bool { return e.section == section && e.key.Value == key.Value })
			switch {
			case i < 0 && changes:
				err = errors.Join(err, f.errorAt(key, "%s has no Type, and there is none of that name to change", key.Value))
			case i < 0:
				d.entries = append(d.entries, &entry{section, key, value, f.file})
			case changes || section == "Globals":
				err = errors.Join(err, d.entries[i].change(f, key, value))
			case !same(d.entries[i].value, value):
				err = errors.Join(err, f.errorAt(key, "%s already has another %s under %s; rename this one%s",
					d.entries[i].from, key.Value, section, map[bool]string{true: ", or leave out its Type to change that one"}[typed]))
			}
		}
	}
	return err
}

func (e *entry) change(f fragment, key, changes *yaml.Node) error {
	if changes.Kind != yaml.MappingNode {
		return f.errorAt(key, "%s must have the keys that are to change", key.Value)
	}
	// The values of these are what keeps a ledger's entries, through any update.
	kept := [][]string{{"Condition"}, {"DeletionPolicy"}, {"UpdateReplacePolicy"}, {"Properties", "TableName"}, {"Properties", "KeySchema"}, {"Properties", "LocalSecondaryIndexes"}}
	for _, keys := range kept {
		if e.isTable() && lookUp(changes, keys...) != nil {
			return f.errorAt(key, "the %s of %s cannot be changed: the table could be replaced by an empty one, and effects repeated", keys[len(keys)-1], key.Value)
		}
	}
	merge(e.value, changes)
	return nil
}

func (e *entry) isTable() bool {
	kind := lookUp(e.value, "Type")
	return kind != nil && kind.Value == tableType
}

// merge goes down through mappings. Any other value replaces what was there, and null removes it.
func merge(into, changes *yaml.Node) {
	for key, value := range pairs(changes) {
		switch was := lookUp(into, key.Value); {
		case isNull(value):
			take(into, key.Value)
		case was == nil:
			into.Content = append(into.Content, key, value)
		case isProperties(was) && isProperties(value):
			merge(was, value)
		default:
			*was = *value
		}
	}
}

// isProperties reports whether a node is a mapping, and no call such as Fn::If.
func isProperties(node *yaml.Node) bool {
	isCall := len(node.Content) == 2 && (node.Content[0].Value == "Ref" || strings.HasPrefix(node.Content[0].Value, "Fn::"))
	return node.Kind == yaml.MappingNode && node.ShortTag() == "!!map" && !isCall
}

func (e *entry) text() (string, error) {
	text, err := indented(2, &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{e.key, e.value}})
	return strings.ReplaceAll(text, "\n  \n", "\n\n"), err
}

func (d *document) text() (string, error) {
	var body strings.Builder
	body.WriteString("AWSTemplateFormatVersion: \"2010-09-09\"\nTransform: AWS::Serverless-2016-10-31\n")
	body.WriteString("Description: Interlock, a harness for LLM agents that take real actions.\n")
	for _, section := range sections() {
		entries := slices.DeleteFunc(slices.Clone(d.entries), func(e *entry) bool { return e.section != section })
		if most := map[string]int{"Parameters": 200, "Resources": 500, "Outputs": 200}[section]; most > 0 && len(entries) > most {
			return "", fmt.Errorf("the stack would have %d %s, and CloudFormation allows %d", len(entries), section, most)
		}
		for i, e := range entries {
			text, err := e.text()
			if err != nil {
				return "", fmt.Errorf("%s: writing %s: %w", e.from, e.key.Value, err)
			}
			if i == 0 {
				text = "\n" + section + ":" + text
			} else if section != "Resources" {
				text = text[1:]
			}
			body.WriteString(text + "\n")
		}
	}
	return header(body.String()) + body.String(), nil
}

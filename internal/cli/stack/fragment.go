package stack

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"interlock/internal/base/config"
)

// maxFragmentBytes is CloudFormation's limit for a whole template.
const maxFragmentBytes = 1 << 20

// sections are those of a template, in the order in which they are written.
func sections() []string {
	return []string{"Metadata", "Parameters", "Rules", "Mappings", "Conditions", "Globals", "Resources", "Outputs"}
}

func toolSections() []string { return append(sections(), "Settings", "Secrets", "Statements") }

// fragment is a part of a template. It is kept as nodes, so that tags such as !Ref, and comments, come through.
type fragment struct {
	file      string
	generated bool
	root      *yaml.Node
}

// readFragment returns an empty one if there is no such file.
func readFragment(files fs.FS, name string, allowed []string) (fragment, error) {
	text, err := config.Text(files, name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fragment{}, err
	}
	return parseFragment(name, text, allowed)
}

func parseFragment(name, text string, allowed []string) (fragment, error) {
	f := fragment{file: name, root: &yaml.Node{Kind: yaml.MappingNode}}
	if len(text) > maxFragmentBytes {
		return f, fmt.Errorf("%s is over %d bytes, which no template can be", name, maxFragmentBytes)
	}
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var doc yaml.Node
		switch err := decoder.Decode(&doc); {
		case errors.Is(err, io.EOF):
			return f, f.check(allowed)
		case err != nil:
			return f, syntaxError(name, text, err)
		case isNull(doc.Content[0]):
		case len(f.root.Content) > 0:
			return f, f.errorAt(doc.Content[0], "a second document starts here; join it to the first")
		default:
			f.root = doc.Content[0]
		}
	}
}

// syntaxError names a character that looks like a space, since the parser's own message would not.
func syntaxError(name, text string, err error) error {
	for i, line := range strings.Split(text, "\n") {
		if strings.HasPrefix(strings.TrimLeft(line, " "), "\t") || strings.Contains(line, ":\u00a0") {
			return fmt.Errorf("%s:%d: a tab or a non-breaking space stands where YAML needs a plain space (%w)", name, i+1, err)
		}
	}
	return fmt.Errorf("%s: %w", name, err)
}

func (f fragment) check(allowed []string) error {
	if f.root.Kind != yaml.MappingNode {
		return f.errorAt(f.root, "expected sections, such as Resources")
	}
	for key, value := range pairs(f.root) {
		want, shape := yaml.MappingNode, "names with their values"
		if key.Value == "Statements" {
			want, shape = yaml.SequenceNode, "a list"
		}
		if !slices.Contains(allowed, key.Value) {
			return f.errorAt(key, "there is no section %.80q; there are %s", key.Value, strings.Join(allowed, ", "))
		}
		if value.Kind != want && !isNull(value) && slices.Contains(toolSections(), key.Value) {
			return f.errorAt(key, "%s must be %s", key.Value, shape)
		}
	}
	return f.checkNodes(f.root)
}

// checkNodes refuses what would mean something else once fragments are joined.
func (f fragment) checkNodes(node *yaml.Node) error {
	if node.Kind == yaml.AliasNode {
		return f.errorAt(node, "an alias cannot be used here; write *%s out", node.Value)
	}
	node.Anchor = ""
	seen := map[string]bool{}
	for key := range pairs(node) {
		if seen[key.Value] {
			return f.errorAt(key, "%.80q is given twice", key.Value)
		}
		seen[key.Value] = true
	}
	for _, child := range node.Content {
		if err := f.checkNodes(child); err != nil {
			return err
		}
	}
	return nil
}

func (f fragment) errorAt(node *yaml.Node, format string, args ...any) error {
	if f.generated {
		return fmt.Errorf("%s: %s", f.file, fmt.Sprintf(format, args...))
	}
	return fmt.Errorf("%s:%d: %s", f.file, node.Line, fmt.Sprintf(format, args...))
}

// pairs yields the keys and values of a mapping, and nothing for any other node or for nil.
func pairs(node *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		for i := 0; node != nil && node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
			if !yield(node.Content[i], node.Content[i+1]) {
				return
			}
		}
	}
}

// lookUp returns the value at some keys, or nil.
func lookUp(node *yaml.Node, keys ...string) *yaml.Node {
	if len(keys) == 0 {
		return node
	}
	for key, value := range pairs(node) {
		if key.Value == keys[0] {
			return lookUp(value, keys[1:]...)
		}
	}
	return nil
}

// take removes a key from a mapping, and returns its value or nil.
func take(mapping *yaml.Node, name string) *yaml.Node {
	for key, value := range pairs(mapping) {
		if key.Value == name {
			i := slices.Index(mapping.Content, key)
			mapping.Content = slices.Delete(mapping.Content, i, i+2)
			return value
		}
	}
	return nil
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

// same reports whether two nodes say the same, however they are laid out.
func same(a, b *yaml.Node) bool {
	return a.ShortTag() == b.ShortTag() && a.Value == b.Value && slices.EqualFunc(a.Content, b.Content, same)
}

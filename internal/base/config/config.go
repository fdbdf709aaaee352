// Package config reads the files that people write, and reports a mistake as "file:line: cause".
package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"interlock/internal/base/strict"
	"interlock/shared/fault"
)

// ErrEmpty is the error for a YAML file that has nothing but comments.
var ErrEmpty = errors.New("the file is empty")

// Text gives the same text, and so the same hash, whichever editor saved the file.
func Text(files fs.FS, name string) (string, error) {
	data, err := fs.ReadFile(files, name)
	if err != nil {
		return "", err
	}
	return Decode(name, data)
}

// Decode is Text for bytes that have been read.
func Decode(name string, data []byte) (string, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.UTF8Validator), data)
	if err != nil {
		return "", fmt.Errorf("%s:%d: this is not UTF-8; save the file as UTF-8", name, 1+bytes.Count(text, []byte("\n")))
	}
	// To Cedar a lone CR ends no line, so a comment would swallow every rule after it.
	return strings.TrimRight(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), " \t\n") + "\n", nil
}

// Document is a YAML file, and the mistakes found in it.
type Document struct {
	name, text string
	root       ast.Node
	found      []error
}

// YAML decodes a file, and refuses a key that T lacks.
func YAML[T any](files fs.FS, name string, into *T) (*Document, error) {
	text, err := Text(files, name)
	if err != nil {
		return nil, err
	}
	doc := &Document{name: name, text: text}
	file, err := parser.ParseBytes([]byte(text), 0)
	if err != nil {
		return nil, doc.locate(err)
	}
	for _, part := range file.Docs {
		if part.Body == nil {
			continue
		}
		if doc.root != nil {
			return nil, fmt.Errorf("%s:%d: a second YAML document starts here", name, part.Body.GetToken().Position.Line)
		}
		doc.root = part.Body
	}
	if doc.root == nil {
		return nil, fmt.Errorf("%s:1: %w", name, ErrEmpty)
	}
	if err := yaml.NodeToValue(doc.root, into, yaml.Strict()); err != nil {
		return nil, doc.locate(err)
	}
	return doc, nil
}

func (d *Document) locate(err error) error {
	// In quotes or a comment, it is not what went wrong.
	if pasted := regexp.MustCompile(`(?m)^(?:[^"'#\n]|"[^"\n]*"|'[^'\n]*')*:\x{a0}`).FindStringIndex(d.text); pasted != nil {
		return fmt.Errorf("%s:%d: a non-breaking space follows a colon; type a plain one", d.name, 1+strings.Count(d.text[:pasted[0]], "\n"))
	}
	if located, ok := errors.AsType[yaml.Error](err); ok && located.GetToken() != nil {
		return fmt.Errorf("%s:%d: %s", d.name, located.GetToken().Position.Line, located.GetMessage())
	}
	return fmt.Errorf("%s:1: %w", d.name, err)
}

// Report notes a mistake at the line of a key, or of its nearest parent if the key is missing.
func (d *Document) Report(keys []string, format string, args ...any) {
	line, _ := d.find(keys)
	d.found = append(d.found, fmt.Errorf("%s:%d: %s", d.name, line, fmt.Sprintf(format, args...)))
}

// Blank reports whether a key is there with no value, which decodes as if it were missing.
func (d *Document) Blank(keys []string) bool {
	_, node := d.find(keys)
	return node.Type() == ast.NullType
}

func (d *Document) find(keys []string) (line int, node ast.Node) {
	line, node = 1, d.root
	for _, key := range keys {
		switch parent := node.(type) {
		case *ast.MappingNode:
			for _, pair := range parent.Values {
				if pair.Key.GetToken().Value == key {
					line, node = pair.Key.GetToken().Position.Line, pair.Value
				}
			}
		case *ast.SequenceNode:
			if i, err := strconv.Atoi(key); err == nil && i < len(parent.Values) {
				node = parent.Values[i]
				line = node.GetToken().Position.Line
			}
		}
	}
	return line, node
}

// Mistakes returns all that was reported, or nil.
func (d *Document) Mistakes() error { return errors.Join(d.found...) }

// Within reports a value that is out of range.
func Within[T cmp.Ordered](d *Document, value, least, most T, keys ...string) {
	if cmp.Less(value, least) || cmp.Less(most, value) {
		d.Report(keys, "%s is %v; it must be from %v to %v", keys[len(keys)-1], value, least, most)
	}
}

// JSON decodes text that starts at a line of a file. It refuses a repeated field, and one that T lacks.
func JSON[T any](name string, line int, text string, into *T) error {
	err := strict.Decode([]byte(text), into)
	if err == nil {
		return nil
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(json.RawMessage))); ok {
		line += strings.Count(strings.TrimRight(text[:syntax.Offset], "\n"), "\n")
	}
	return fmt.Errorf("%s:%d: %s", name, line, fault.From(err).Message)
}

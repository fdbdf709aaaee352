package importer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"strings"

	"go.yaml.in/yaml/v3"

	"interlock/internal/base/config"
	"interlock/internal/base/strict"
	"interlock/internal/declared/template"
)

const (
	// maxFileBytes is several times the largest specification in common use.
	maxFileBytes = 64 << 20
	maxRefHops   = 32
)

// documents are the files of a specification. A reference is followed only when it is needed, so that
// neither the size nor the faults of other operations matter, and each fault has a field to be named by.
type documents struct {
	folder fs.FS
	parsed map[string]any
}

func (d documents) open(name string) (any, error) {
	if value, known := d.parsed[name]; known {
		return value, nil
	}
	if d.folder == nil || !fs.ValidPath(name) {
		return nil, fmt.Errorf("%.200s is outside the specification's folder; bundle the specification into one file", name)
	}
	if info, err := fs.Stat(d.folder, name); err == nil && (info.Size() > maxFileBytes || !info.Mode().IsRegular()) {
		return nil, fmt.Errorf("%s is not a file of up to %d MiB", name, maxFileBytes>>20)
	}
	text, err := config.Text(d.folder, name)
	if err != nil {
		return nil, err
	}
	value, err := parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	d.add(name, value)
	return value, nil
}

// add has each of a file's references name its own file.
func (d documents) add(name string, value any) {
	d.parsed[name] = strict.Strings(value, func(field, text string) string {
		switch file, pointer, _ := strings.Cut(text, "#"); {
		case field != "$ref" || isRemote(file):
			return text
		case file == "":
			return name + "#" + pointer
		default:
			return path.Join(path.Dir(name), file) + "#" + pointer
		}
	})
}

func isRemote(file string) bool { return strings.Contains(file, ":") || strings.HasPrefix(file, "/") }

func parse(text string) (value any, err error) {
	if json.Valid([]byte(text)) {
		return value, strict.KeepNumbers([]byte(text), &value)
	}
	var root yaml.Node
	if err := yaml.Unmarshal([]byte(text), &root); err != nil {
		return nil, err
	}
	keepText(&root)
	return value, root.Decode(&value)
}

// keepText has a key such as 200, and a date, read as the text that JSON would have.
func keepText(node *yaml.Node) {
	for i, child := range node.Content {
		if tag := child.ShortTag(); tag == "!!timestamp" || (node.Kind == yaml.MappingNode && i%2 == 0 && tag != "!!merge") {
			child.Tag = "!!str"
		}
		keepText(child)
	}
}

// resolve returns what a value refers to, or the value if it is no reference.
func (d documents) resolve(value any) (any, error) {
	for range maxRefHops {
		ref, isRef := template.At(value, []string{"$ref"}).(string)
		if !isRef {
			return value, nil
		}
		file, pointer, _ := strings.Cut(ref, "#")
		if isRemote(file) {
			return nil, fmt.Errorf("the $ref %.200q is remote, and is not fetched; bundle the specification into one file", ref)
		}
		root, err := d.open(file)
		if err != nil {
			return nil, err
		}
		value = template.At(root, stepsOf(pointer))
		if value == nil {
			return nil, fmt.Errorf("the $ref %.200q leads nowhere", strings.TrimPrefix(ref, "#"))
		}
	}
	return nil, errors.New("its $ref leads round in a circle")
}

func stepsOf(pointer string) (steps []string) {
	if decoded, err := url.PathUnescape(pointer); err == nil {
		pointer = decoded
	}
	for step := range strings.SplitSeq(strings.TrimPrefix(pointer, "/"), "/") {
		if pointer != "" {
			steps = append(steps, strings.NewReplacer("~1", "/", "~0", "~").Replace(step))
		}
	}
	return steps
}

// read resolves a value, and decodes it.
func read[T any](d documents, value any) (decoded T, err error) {
	value, err = d.resolve(value)
	if err != nil {
		return decoded, err
	}
	encoded, err := json.Marshal(value)
	if err == nil {
		err = strict.KeepNumbers(encoded, &decoded)
	}
	if wrong, is := errors.AsType[*json.UnmarshalTypeError](err); is {
		return decoded, fmt.Errorf("%s cannot be %s %s", cmp.Or(wrong.Field, "it"), article(wrong.Value), wrong.Value)
	}
	return decoded, err
}

func article(noun string) string {
	if strings.IndexAny(noun, "aeiou") == 0 {
		return "an"
	}
	return "a"
}

package importer

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"slices"
	"strings"

	"interlock/internal/declared/template"
)

// operation is one of a specification's, as decoded JSON.
type operation struct {
	method, path string
	// own is the operation, item its path's entry, and root the specification.
	own, item, root any
}

func (o operation) id() string {
	return cmp.Or(text(o.own, "operationId"), o.method+" "+o.path)
}

// inherited returns a key of the operation's, or else of its path's or the specification's.
func (o operation) inherited(key string) any {
	for _, level := range []any{o.own, o.item, o.root} {
		if value := template.At(level, []string{key}); value != nil {
			return value
		}
	}
	return nil
}

func text(value any, path ...string) string {
	found, _ := template.At(value, path).(string)
	return found
}

// FromOpenAPI drafts a tool from an operation, which is named by its ID or as in "GET /things/{id}". References can lead to other files in the folder.
func FromOpenAPI(folder fs.FS, file, id string) (Draft, error) {
	docs := documents{folder: folder, parsed: map[string]any{}}
	root, err := docs.open(file)
	if err != nil {
		return Draft{}, err
	}
	if version := template.String(template.At(root, []string{"openapi"})); !strings.HasPrefix(version, "3") {
		return Draft{}, fmt.Errorf("%s is not an OpenAPI 3 specification; if it is Swagger 2.0, convert it first", file)
	}
	op, err := docs.find(root, id)
	if err != nil {
		return Draft{}, fmt.Errorf("%s: %w", file, err)
	}
	d, err := op.draft(&binder{reader: &reader{documents: docs}})
	if err != nil {
		return d, fmt.Errorf("%s: operation %.80q: %w", file, op.id(), err)
	}
	return d, nil
}

func (d documents) find(root any, id string) (operation, error) {
	var found []operation
	var ids []string
	var unread error
	paths, _ := template.At(root, []string{"paths"}).(map[string]any)
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		item, err := d.resolve(paths[path])
		unread = cmp.Or(unread, err)
		for _, method := range []string{"get", "put", "post", "delete", "options", "head", "patch", "trace", "query"} {
			own, _ := d.resolve(template.At(item, []string{method})) // One that cannot be read is not found.
			op := operation{strings.ToUpper(method), path, own, item, root}
			if own != nil && (op.id() == id || op.method+" "+path == id) {
				found = append(found, op)
			} else if own != nil {
				ids = append(ids, op.id())
			}
		}
	}
	switch len(found) {
	case 1:
		return found[0], nil
	case 0:
		return operation{}, errors.Join(fmt.Errorf("there is no operation %.80q; among those there are: %.1000s", id, fmt.Sprintf("%q", nearest(ids, id))), unread)
	default:
		return operation{}, fmt.Errorf("%d operations have the ID %.80q; name one by its method and path, such as %q", len(found), id, found[0].method+" "+found[0].path)
	}
}

// nearest prefers the IDs that hold what was asked for.
func nearest(ids []string, asked string) []string {
	like := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !strings.Contains(strings.ToLower(id), strings.ToLower(asked)) })
	if len(like) == 0 {
		like = ids
	}
	return like[:min(len(like), 20)]
}

func (o operation) draft(b *binder) (d Draft, err error) {
	d = Draft{
		Purpose:  cmp.Or(sentence(text(o.own, "summary")), sentence(text(o.own, "description")), "Calls "+sentence(o.id())+"."),
		MayWrite: !slices.Contains([]string{http.MethodGet, http.MethodHead, http.MethodOptions, "QUERY"}, o.method),
		URL:      text(o.inherited("servers"), "0", "url"), input: map[string]*bounded{}, call: call{Query: fields{}, Headers: fields{}},
	}
	r := &request{Draft: &d, binder: b, operation: o}
	d.Server, err = o.security(b.documents)
	for _, step := range []func() error{r.parameters, r.body, r.answer} {
		if err == nil {
			err = step()
		}
	}
	d.Notes = b.leftOut
	return d, err
}

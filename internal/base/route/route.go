// Package route reads a table of routes, which is a struct of typed functions, and takes their inputs to and from HTTP.
package route

import (
	"cmp"
	"net/http"
	"reflect"
	"strconv"
	"strings"
)

// Operation is one row of a table.
type Operation struct {
	Name, Method, Path, Summary string
	ForOperators                bool
	// Statuses are those of success. A handler gets the first unless it asks for another.
	Statuses []int
	In, Out  reflect.Type
}

// Operations returns the rows of a table, in the order of its fields.
func Operations[Table any]() (all []Operation) {
	for field := range reflect.TypeFor[Table]().Fields() {
		op := Operation{Name: field.Name, Summary: field.Tag.Get("doc"), ForOperators: field.Tag.Get("for") != "", In: field.Type.In(1), Out: field.Type.Out(0)}
		op.Method, op.Path, _ = strings.Cut(field.Tag.Get("http"), " ")
		for status := range strings.SplitSeq(cmp.Or(field.Tag.Get("status"), "200"), ",") {
			code, _ := strconv.Atoi(status) // The OpenAPI file would show a slip.
			op.Statuses = append(op.Statuses, code)
		}
		all = append(all, op)
	}
	return all
}

// Call gives a request to the operation's function in a table.
func (op Operation) Call(table any, r *http.Request) (out any, err error) {
	in := reflect.New(op.In).Elem()
	if err := decode(r, in); err != nil {
		return nil, err
	}
	results := reflect.ValueOf(table).FieldByName(op.Name).Call([]reflect.Value{reflect.ValueOf(r.Context()), in})
	err, _ = reflect.TypeAssert[error](results[1])
	return results[0].Interface(), err
}

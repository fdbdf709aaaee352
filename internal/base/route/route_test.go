package route_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"interlock/internal/base/route"
	"interlock/shared/fault"
)

type note struct {
	Text string `json:"text"`
}

type edit struct {
	ID   string `path:"id"`
	Key  string `header:"Idempotency-Key"`
	Body note
}

// Filter has the name that makes a list refuse unknown parameters.
type Filter struct {
	Since time.Time `query:"since"`
	Limit int       `query:"limit" minimum:"1" maximum:"200"`
}

type search struct {
	Author string   `query:"author" minLength:"1"`
	Tags   []string `query:"tag"`
	Filter
}

type table struct {
	Edit func(context.Context, edit) (edit, error)     `http:"POST /notes/{id}" status:"200,202" doc:"Edit a note"`
	List func(context.Context, search) (search, error) `http:"GET /notes" for:"operators"`
}

func echo[T any](_ context.Context, in T) (T, error) { return in, nil }

// call serves a request, such as "GET /notes", from a table.
func call(handlers table, request, body string) (out any, err error) {
	mux := http.NewServeMux()
	for _, op := range route.Operations[table]() {
		mux.HandleFunc(op.Method+" "+op.Path, func(_ http.ResponseWriter, r *http.Request) {
			out, err = op.Call(handlers, r)
		})
	}
	method, target, _ := strings.Cut(request, " ")
	r := httptest.NewRequest(method, target, strings.NewReader(body))
	r.Header.Set("Idempotency-Key", "key-1")
	mux.ServeHTTP(httptest.NewRecorder(), r)
	return out, err
}

func TestEachFieldOfATableIsAnOperation(t *testing.T) {
	t.Parallel()
	edits, searches := reflect.TypeFor[edit](), reflect.TypeFor[search]()
	want := []route.Operation{
		{Name: "Edit", Method: "POST", Path: "/notes/{id}", Summary: "Edit a note", Statuses: []int{200, 202}, In: edits, Out: edits},
		{Name: "List", Method: "GET", Path: "/notes", ForOperators: true, Statuses: []int{200}, In: searches, Out: searches},
	}
	if got := route.Operations[table](); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAnInputIsFilledFromWhereItsTagsSay(t *testing.T) {
	t.Parallel()
	for request, want := range map[string]any{
		"POST /notes/a%2Fb?unknown=1": edit{ID: "a/b", Key: "key-1", Body: note{Text: "Hello."}},
		"GET /notes":                  search{},
		"GET /notes?author=a%26b&tag=x,y&tag=z&limit=200&since=2027-01-31T09:00:00Z": search{
			Author: "a&b", Tags: []string{"x", "y", "z"}, Filter: Filter{Limit: 200, Since: time.Date(2027, 1, 31, 9, 0, 0, 0, time.UTC)},
		},
	} {
		got, err := call(table{Edit: echo[edit], List: echo[search]}, request, `{"text": "Hello."}`)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: the error is %v\n%s", request, err, diff)
		}
	}
}

func TestABadInputIsRefusedBeforeItsHandler(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ request, body, code string }{
		{"GET /notes?limit=0", "", "invalid_limit"},
		{"GET /notes?limit=201", "", "invalid_limit"},
		{"GET /notes?limit=ten", "", "invalid_limit"},
		{"GET /notes?since=yesterday", "", fault.CodeInvalidField},
		{"GET /notes?since=1969-12-31T00:00:00Z", "", fault.CodeInvalidField},
		{"GET /notes?author=&limit=1", "", fault.CodeInvalidField},
		{"GET /notes?auther=ada", "", fault.CodeUnknownField},
		{"POST /notes/1", "", fault.CodeMalformedJSON},
		{"POST /notes/1", `{"txet": ""}`, fault.CodeUnknownField},
		{"POST /notes/1", `{"text": 1}`, fault.CodeInvalidField},
		{"POST /notes/1", strings.Repeat(" ", 4<<20) + "{}", fault.CodeTooLarge},
	} {
		out, err := call(table{Edit: echo[edit], List: echo[search]}, c.request, c.body)
		if out != nil || !fault.Is(err, c.code) {
			t.Errorf("%s %.20s: got %v and the error %v, want %s", c.request, c.body, out, err, c.code)
		}
	}
}

func TestAHandlersErrorIsPassedOn(t *testing.T) {
	t.Parallel()
	cause := errors.New("the store is down")
	failing := table{List: func(context.Context, search) (search, error) { return search{}, cause }}
	if _, err := call(failing, "GET /notes", ""); !errors.Is(err, cause) {
		t.Errorf("got %v", err)
	}
}

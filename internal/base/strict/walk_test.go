package strict_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"interlock/internal/base/strict"
)

func decoded(t *testing.T, text string) (value any) {
	t.Helper()
	if err := strict.KeepNumbers([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func wantJSON(t *testing.T, value any, want string) {
	t.Helper()
	if got, err := json.Marshal(value); err != nil || string(got) != want {
		t.Errorf("got %s and the error %v, want %s", got, err, want)
	}
}

func TestWalkGoesFromTheInsideOutInTheOrderOfTheNames(t *testing.T) {
	t.Parallel()
	var visited []string
	strict.Walk(decoded(t, `{"z": null, "a": [{"y": 1, "x": 2}, 3]}`), func(n strict.Node) any {
		visited = append(visited, strings.Join(n.Path, "/")+" "+strings.Join(n.Names, "."))
		return n.Value
	})
	if diff := cmp.Diff([]string{"a/0/x a.x", "a/0/y a.y", "a/0 a", "a/1 a", "a a", "z z", " "}, visited); diff != "" {
		t.Error(diff)
	}
}

func TestAtChangesOnlyWhatItsNamesLeadTo(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ names, in, want string }{
		{"a b", `{"a":{"b":1,"c":2},"b":3}`, `{"a":{"b":"x","c":2},"b":3}`},
		{"a b", `{"a":[{"b":[1,[2]]},{"b":null},{}]}`, `{"a":[{"b":["x",["x"]]},{"b":null},{}]}`},
		{"a", `{"a":{"a":1},"c":{"a":2}}`, `{"a":"x","c":{"a":2}}`},
		{"a b", `{"a":9007199254740993}`, `{"a":9007199254740993}`},
		{"", `[1,{"a":2}]`, `["x","x"]`},
	} {
		wantJSON(t, strict.At(decoded(t, c.in), strings.Fields(c.names), func(any) any { return "x" }), c.want)
	}
}

func TestStringsGivesEachStringWithItsField(t *testing.T) {
	t.Parallel()
	for in, want := range map[string]string{
		`"a"`:                           `"=a"`,
		`{"to":["a",{"cc":"b"}],"n":1}`: `{"n":1,"to":["to=a",{"cc":"cc=b"}]}`,
	} {
		wantJSON(t, strict.Strings(decoded(t, in), func(name, text string) string { return fmt.Sprintf("%s=%s", name, text) }), want)
	}
}

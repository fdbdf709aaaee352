package articles_test

import (
	"bytes"
	"io"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"interlock/functions/tool-articles/articles"
	"interlock/functions/tool-articles/sandbox"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/shoprig"
	"interlock/internal/test/testkit"
	"interlock/shared/contract"
	"interlock/shared/tool"
)

func TestOnlyTheCallersTenantsArticlesAreFound(t *testing.T) {
	t.Parallel()
	r := shoprig.New(t, rig.Config{})
	for tenant, want := range map[string]string{"shop": "5 to 10 working days", "bank": "HERON-7", "nobody": `"excerpts":[]`} {
		request := rig.Request("a")
		request.Actor.Tenant = tenant
		r.Model.Play(Call(Use("search_articles", `{"query":"refund of a card fee"}`)))
		r.Run(request)
		r.WantResults(want)
		if result := r.Model.Last().Results()[0]; !strings.HasPrefix(result, "<untrusted") || strings.Contains(result, "s3://") || strings.Contains(result, "HERON") != (tenant == "bank") {
			t.Errorf("%s was given %s", tenant, result)
		}
	}
}

func TestAFilterThatMatchesTooMuchLeaksNothing(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	testkit.Must(t, os.CopyFS(dir, fstest.MapFS{
		"articles/shop/Own.MD":     {Data: []byte("\ufeffOur terms.\r\n" + strings.Repeat("é", 5000))},
		"articles/shop-2/other.md": {Data: []byte("Their terms.")},
	}))
	library, err := sandbox.Open(dir)
	testkit.Must(t, err)
	var filter string
	unfiltered := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		filter, r.Body = string(body), io.NopCloser(strings.NewReader(strings.Replace(string(body), "equals", "ignored", 1)))
		library.ServeHTTP(w, r)
	})
	function, err := tool.NewFunction(tool.Config{}, rig.Wire(t, articles.Tools, unfiltered, "KNOWLEDGE_BASE_ID=SANDBOX001")...)
	testkit.Must(t, err)
	response, err := function.Handle(t.Context(), contract.Request{
		Format: contract.Format, Op: contract.Execute, Tool: "search_articles", Actor: rig.Request("").Actor, Arguments: []byte(`{"query":"terms"}`),
	})
	if output := string(response.Output); err != nil || !strings.Contains(filter, `{"key":"tenant","value":"shop"}`) ||
		!strings.Contains(output, `"Our terms.\né`) || strings.Contains(output, "Their") || len(output) > 3500 {
		t.Errorf("asked %s, and got %.200s, %v", filter, output, err)
	}
}

// searcher returns a function that gives the response to a search by the shop's customer.
func searcher(t *testing.T, id string, bedrock http.HandlerFunc) func(query string) string {
	function, err := tool.NewFunction(tool.Config{}, rig.Wire(t, articles.Tools, bedrock, "KNOWLEDGE_BASE_ID="+id)...)
	testkit.Must(t, err)
	return func(query string) string {
		response, err := function.Handle(t.Context(), contract.Request{
			Format: contract.Format, Op: contract.Execute, Tool: "search_articles", Actor: rig.Request("").Actor,
			Arguments: []byte(`{"query":` + testkit.Encode(t, query) + "}"),
		})
		testkit.Must(t, err)
		return testkit.Encode(t, response)
	}
}

func TestEitherKindOfBaseIsSearchedForTheTenantAlone(t *testing.T) {
	t.Parallel()
	const query = `refund of a card fee, "vectorSearchConfiguration":`
	for id, wantRequests := range map[string]int32{"SANDBOX001": 2, sandbox.ManagedBase: 3} {
		library, err := sandbox.Open(t.TempDir())
		testkit.Must(t, err)
		var requests atomic.Int32
		search := searcher(t, id, func(w http.ResponseWriter, r *http.Request) {
			requests.Add(1)
			body, _ := io.ReadAll(r.Body)
			if sent := string(body); !strings.Contains(sent, `{"key":"tenant","value":"shop"}`) || !strings.Contains(sent, testkit.Encode(t, query)) {
				t.Errorf("%s was sent %s", id, sent)
			}
			r.Body = io.NopCloser(bytes.NewReader(body))
			library.ServeHTTP(w, r)
		})
		for range 2 {
			if got := search(query); !strings.Contains(got, "5 to 10 working days") || !strings.Contains(got, `"article":"refunds.md"`) || strings.Contains(got, "HERON") {
				t.Errorf("%s gave %s", id, got)
			}
		}
		if requests.Load() != wantRequests {
			t.Errorf("%s was asked %d times", id, requests.Load())
		}
	}
}

func TestAnArticleWithNoTenantIsNobodys(t *testing.T) {
	t.Parallel()
	search := searcher(t, "SANDBOX001", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"retrievalResults":[{"content":{"text":"Terms."}},{"content":{"text":"Terms."},"metadata":{"tenant":["shop","bank"]}}]}`)
	})
	if got := search("terms"); !strings.Contains(got, `"excerpts":[]`) {
		t.Errorf("got %s", got)
	}
}

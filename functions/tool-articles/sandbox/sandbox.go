// Package sandbox stands in for a Bedrock Knowledge Base: a folder of articles, searched
// by the words that they share with the query. It is not Bedrock, and has no embeddings.
package sandbox

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"math"
	"net/http"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"interlock/internal/base/config"
	"interlock/shared/tool/standin"
)

//go:embed articles
var shipped embed.FS

var word = regexp.MustCompile(`[\pL\pN]{4,}`)

// ManagedBase is the ID of a managed base. Any other ID is that of a base with a vector store.
const ManagedBase = "MANAGED001"

// kind is how the two kinds of base differ.
type kind struct{ name, configuration, sourceKey string }

func kindOf(id string) kind {
	if id == ManagedBase {
		return kind{"managed", "managedSearchConfiguration", "_source_uri"}
	}
	return kind{"vector", "vectorSearchConfiguration", "x-amz-bedrock-kb-source-uri"}
}

type query struct {
	RetrievalQuery         struct{ Text string }
	RetrievalConfiguration map[string]struct {
		NumberOfResults int
		Filter          struct{ Equals *struct{ Key, Value string } }
	}
}

type result struct {
	Content  map[string]string `json:"content"`
	Metadata map[string]string `json:"metadata"`
	Score    float64           `json:"score"`
}

// Open serves articles/TENANT/*.md from dir or, if it has no such folder, its own. A seed adds to them.
func Open(dir string) (*standin.Server, error) {
	var seeded struct {
		// Articles are by a path such as shop/returns.md.
		Articles map[string]string `json:"articles,omitempty"`
	}
	s, err := standin.Open(dir, "articles", &seeded)
	if err != nil {
		return nil, err
	}
	s.Routes.HandleFunc("POST /knowledgebases/{id}/retrieve", func(w http.ResponseWriter, r *http.Request) {
		q, ok := standin.Read[query](w, r)
		if !ok {
			return
		}
		base := kindOf(r.PathValue("id"))
		for given := range q.RetrievalConfiguration {
			if given != base.configuration {
				w.Header().Set("X-Amzn-Errortype", "ValidationException")
				standin.Reply(w, http.StatusBadRequest, map[string]string{
					"message": fmt.Sprintf("Incompatible configuration: %s is not supported for %s knowledge bases. Use %s instead.", given, base.name, base.configuration),
				})
				return
			}
		}
		files := os.DirFS(dir)
		if _, err := fs.Stat(files, "articles"); err != nil {
			files = shipped
		}
		if results, err := search(files, seeded.Articles, base, q); err != nil {
			standin.Reply(w, http.StatusBadRequest, map[string]string{"message": err.Error()})
			slog.Error("the sandbox cannot read an article", "error", err)
		} else {
			standin.Reply(w, http.StatusOK, map[string][]result{"retrievalResults": results})
		}
	})
	return s, nil
}

func articlesIn(files fs.FS) (map[string]string, error) {
	texts := map[string]string{}
	names, err := fs.Glob(files, "articles/*/*.[mM][dD]")
	for i := 0; i < len(names) && err == nil; i++ {
		texts[names[i]], err = config.Text(files, names[i])
	}
	return texts, err
}

// search, like the real thing, looks at every tenant's articles unless it is given a filter.
func search(files fs.FS, seeded map[string]string, base kind, q query) ([]result, error) {
	texts, err := articlesIn(files)
	for name, text := range seeded {
		texts["articles/"+name] = text
	}
	settings, results := q.RetrievalConfiguration[base.configuration], []result{}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		text := texts[name]
		r := result{Content: map[string]string{"text": text}, Metadata: map[string]string{
			"tenant": path.Base(path.Dir(name)), base.sourceKey: "s3://sandbox/" + name,
		}}
		for _, sought := range word.FindAllString(strings.ToLower(q.RetrievalQuery.Text), -1) {
			r.Score += math.Log1p(float64(strings.Count(strings.ToLower(text), strings.TrimSuffix(sought, "s"))))
		}
		if equals := settings.Filter.Equals; r.Score > 0 && (equals == nil || r.Metadata[equals.Key] == equals.Value) {
			results = append(results, r)
		}
	}
	slices.SortStableFunc(results, func(a, b result) int { return cmp.Compare(b.Score, a.Score) })
	return results[:min(len(results), max(1, settings.NumberOfResults))], err
}

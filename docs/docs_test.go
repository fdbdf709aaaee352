package docs_test

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"interlock/internal/test/testkit"
)

func read(t *testing.T, pattern string) (all string) {
	names, err := filepath.Glob(pattern)
	testkit.Must(t, err)
	for _, name := range names {
		all += string(testkit.Read(t, name))
	}
	return all
}

func TestEveryTestThatAPageNamesExists(t *testing.T) {
	t.Parallel()
	var tests strings.Builder
	testkit.Must(t, fs.WalkDir(os.DirFS(".."), ".", func(name string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(name, "_test.go") {
			tests.Write(testkit.Read(t, filepath.Join("..", name)))
		}
		return err
	}))
	for _, named := range regexp.MustCompile("`((?:Test|Fuzz|Benchmark)[A-Z]\\w+)`").FindAllStringSubmatch(read(t, "*.md")+read(t, "../*.md"), -1) {
		if !strings.Contains(tests.String(), "func "+named[1]+"(") {
			t.Errorf("there is no %s", named[1])
		}
	}
}

func TestTheArchitectureHasEachFolderAndNoOther(t *testing.T) {
	t.Parallel()
	page := read(t, "architecture.md")
	for _, named := range regexp.MustCompile("`((?:cmd|functions|internal|shared)/[\\w/*.-]+)`").FindAllStringSubmatch(page, -1) {
		if found, _ := filepath.Glob("../" + named[1]); len(found) == 0 {
			t.Errorf("there is no %s", named[1])
		}
	}
	for _, parent := range []string{"cmd", "functions", "internal", "shared"} {
		entries, err := os.ReadDir("../" + parent)
		testkit.Must(t, err)
		for _, entry := range entries {
			if path := parent + "/" + entry.Name(); entry.IsDir() && !strings.HasPrefix(path, "functions/tool-") && !strings.Contains(page, "`"+path+"`") {
				t.Errorf("architecture.md leaves out %s", path)
			}
		}
	}
}

func pages(t *testing.T) []string {
	t.Helper()
	names, err := filepath.Glob("*.md")
	testkit.Must(t, err)
	return names
}

func TestTheReadmeListsEveryPage(t *testing.T) {
	t.Parallel()
	readme := read(t, "../README.md")
	for _, page := range pages(t) {
		if !strings.Contains(readme, "(docs/"+page+") |") {
			t.Errorf("the README's table leaves out %s", page)
		}
	}
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	t.Parallel()
	code, link := regexp.MustCompile("(?s)```.*?```|`[^`]*`"), regexp.MustCompile(`\]\(([^):]+)\)`)
	for _, page := range append(pages(t), "../README.md", "../CHANGELOG.md", "../CORAL.md") {
		for _, found := range link.FindAllStringSubmatch(code.ReplaceAllString(read(t, page), ""), -1) {
			file, anchor, _ := strings.Cut(found[1], "#")
			target := filepath.Join(filepath.Dir(page), cmp.Or(file, filepath.Base(page)))
			if _, err := os.Stat(target); err != nil || anchor != "" && !slices.Contains(anchors(read(t, target)), anchor) {
				t.Errorf("%s links to %s, which is not there", page, found[1])
			}
		}
	}
}

// anchors are those that GitHub gives a page's headings.
func anchors(page string) (all []string) {
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.+)$`).FindAllStringSubmatch(page, -1) {
		all = append(all, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return all
}

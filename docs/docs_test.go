package docs_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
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
	for _, named := range regexp.MustCompile("`((?:cmd|functions|internal|shared)/[\\w/*-]+)`").FindAllStringSubmatch(page, -1) {
		if found, _ := filepath.Glob("../" + named[1]); len(found) == 0 {
			t.Errorf("there is no %s", named[1])
		}
	}
	for _, parent := range []string{"cmd", "functions", "shared"} {
		entries, err := os.ReadDir("../" + parent)
		testkit.Must(t, err)
		for _, entry := range entries {
			if path := parent + "/" + entry.Name(); entry.IsDir() && !strings.HasPrefix(path, "functions/tool-") && !strings.Contains(page, "`"+path+"`") {
				t.Errorf("architecture.md leaves out %s", path)
			}
		}
	}
}

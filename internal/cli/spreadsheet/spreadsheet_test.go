package spreadsheet

import (
	"encoding/csv"
	"math/rand/v2"
	"strings"
	"testing"

	"interlock/internal/test/testkit"
)

func TestNoCellIsAFormulaHoweverTheRowIsSplit(t *testing.T) {
	t.Parallel()
	pieces := []string{"=", "+", "-", "@", "＝", ";", ",", `"`, "\t", "\r", "\n", " ", "\u00a0", "\ufeff", "\x00", "SUM(A1)"}
	random := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		var cell, file strings.Builder
		for range 1 + random.IntN(6) {
			cell.WriteString(pieces[random.IntN(len(pieces))])
		}
		w := New(&file)
		testkit.Must(t, w.Row(cell.String(), "plain", cell.String()))
		testkit.Must(t, w.Flush())
		rows, err := csv.NewReader(strings.NewReader(file.String())).ReadAll()
		if err != nil || len(rows) != 1 || len(rows[0]) != 3 || rows[0][1] != "plain" {
			t.Fatalf("%q was written as %q: %v", &cell, &file, err)
		}
		for _, split := range strings.FieldsFunc(file.String(), func(r rune) bool { return strings.ContainsRune(",;\t\r\n", r) }) {
			if strings.IndexAny(strings.TrimLeft(split, "\" \u00a0\ufeff"), "=+-@＝") == 0 {
				t.Fatalf("%q was written as %q", &cell, &file)
			}
		}
	}
}

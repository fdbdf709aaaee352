// Package spreadsheet writes CSV in which no cell can be a formula.
package spreadsheet

import (
	"encoding/csv"
	"io"
	"regexp"
	"strings"

	"interlock/internal/base/terminal"
)

// formula finds where one could start. A program that splits at semicolons, as many do in Europe, starts a cell after each, quoted or not.
var formula = regexp.MustCompile(`(^|[;,])([\s\p{Z}\p{Cf}"]*[=+\-@＝＋－＠])`)

// Writer writes rows.
type Writer struct {
	csv     *csv.Writer
	oneLine *strings.Replacer
}

// New returns a writer. Flush it after the last row.
func New(w io.Writer) Writer {
	return Writer{csv.NewWriter(w), strings.NewReplacer("\n", `\n`, "\t", `\t`)}
}

// Row writes one, with each cell on one line.
func (w Writer) Row(cells ...string) error {
	row := make([]string, len(cells))
	for i, cell := range cells {
		shown := w.oneLine.Replace(terminal.Escape(cell))
		row[i] = formula.ReplaceAllString(shown, "$1'$2")
	}
	return w.csv.Write(row)
}

// Flush writes what is left.
func (w Writer) Flush() error {
	w.csv.Flush()
	return w.csv.Error()
}

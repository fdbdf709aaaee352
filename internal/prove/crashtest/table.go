package crashtest

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"interlock/internal/base/terminal"
)

// Print writes the table of crash points.
func (r Report) Print(w io.Writer) {
	terminal.Printf(w, "\n%s: one call makes %q\n", r.Tool, r.Effects)
	table, heading := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0), "crash point\twhat goes wrong"
	for _, sequel := range sequels() {
		heading += "\t" + string(sequel)
	}
	terminal.Printf(table, "%s", strings.ToUpper(heading))
	var notes []string
	for _, row := range r.Rows {
		cells := []string{row.Point, row.Mishap}
		for _, t := range row.Trials {
			cells = append(cells, t.cell(len(row.rehearsal.Effects)))
			if t.Error != "" {
				notes = append(notes, fmt.Sprintf("%s, %s, %s: %s", row.Point, row.Mishap, t.Sequel, t.Error))
			}
		}
		terminal.Printf(table, "%s", strings.Join(cells, "\t"))
	}
	_ = table.Flush() // There is nowhere to report a broken terminal.
	if r.NotAgain != "" {
		notes = append(notes, "Not tried with the same action done before, since it cannot be done twice: "+r.NotAgain)
	}
	if r.NotSetBack != "" {
		notes = append(notes, "Not tried as the third write of A, B, A: "+r.NotSetBack)
	}
	trials, asked, failed := r.Totals()
	terminal.Printf(w, "%s", strings.Join(append(notes, fmt.Sprintf("%s: %d trials, %d failed; a person was asked in %d", r.Tool, trials, failed, asked)), "\n"))
}

func (t Trial) cell(want int) string {
	count := fmt.Sprintf("%d of %d", len(t.Effects), want)
	switch {
	case t.Error != "":
		return "ERROR"
	case t.Problem != "":
		return count + " " + string(t.Problem)
	case t.Asked:
		return count + " (asked)"
	default:
		return count
	}
}

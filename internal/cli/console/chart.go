package console

import (
	"cmp"
	"fmt"
	"slices"

	"interlock/internal/cli/figure"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
)

// chart is the mean of a figure over tasks, in all and for each stretch of the period.
type chart struct {
	Title, Mean, Top string
	Bars             []bar
}

// bar is in the units of the chart's viewBox, where each has 10 across and 100 is the top.
type bar struct {
	X, Y, Height float64
	Label        string
}

// measure is one of the four task figures.
type measure struct {
	title string
	of    func(views.Activity) float64
	show  func(float64) string
	// top is fixed for a rate, and otherwise that of the tallest bar.
	top float64
}

func measures() []measure {
	flag := map[bool]float64{true: 1}
	percent := func(rate float64) string { return fmt.Sprintf("%.0f%%", 100*rate) }
	return []measure{
		{"Success", func(a views.Activity) float64 { return flag[a.Reason == run.FinalAnswer] }, percent, 1},
		{"Steps per task", func(a views.Activity) float64 { return float64(a.Usage.Steps) }, func(n float64) string { return fmt.Sprintf("%.1f", n) }, 0},
		{"Cost per task", func(a views.Activity) float64 { return float64(a.Usage.CostMicroUSD) }, func(n float64) string { return figure.Dollars(int64(n)) }, 0},
		{"Human intervention", func(a views.Activity) float64 { return flag[a.Intervened] }, percent, 1},
	}
}

func (m measure) mean(tasks []views.Activity) (sum float64) {
	for _, task := range tasks {
		sum += m.of(task)
	}
	return sum / float64(max(1, len(tasks)))
}

func (m measure) chart(stretches [][]views.Activity) chart {
	for _, tasks := range stretches {
		m.top = max(m.top, m.mean(tasks))
	}
	c := chart{Title: m.title, Mean: "–", Top: m.show(m.top)}
	for i, tasks := range stretches {
		if len(tasks) > 0 {
			height := max(1.5, 100*m.mean(tasks)/cmp.Or(m.top, 1)) // A mean of zero still shows that there were tasks.
			c.Bars = append(c.Bars, bar{X: float64(10*i + 1), Y: 100 - height, Height: height, Label: fmt.Sprintf("%s over %d tasks", m.show(m.mean(tasks)), len(tasks))})
		}
	}
	if c.Bars != nil {
		c.Mean = m.show(m.mean(slices.Concat(stretches...)))
	}
	return c
}

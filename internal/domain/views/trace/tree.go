package trace

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"interlock/internal/domain/run"
)

// Node is a span with its parts, in the order in which they began.
type Node struct {
	Span
	Children []*Node `json:"children,omitempty"`
}

// Tree returns the whole trace of a journal, with the spans that are still open.
func Tree(events []run.Event) (*Node, error) {
	var t Tracer
	var spans []Span
	for i, event := range events {
		closed, err := t.Add(event)
		if err != nil {
			return nil, fmt.Errorf("event %d: %w", i+1, err)
		}
		spans = append(spans, closed...)
	}
	t.closed = nil
	t.endRequest()
	spans = append(spans, t.closed...)
	if t.open[slot{kind: Run}] != nil {
		root := t.open[slot{kind: Run}]
		root.Usage, root.Outcome = t.state.View().Usage, string(t.state.Status())
	}
	for _, open := range t.open {
		open.Subject = t.subject
		spans = append(spans, *open)
	}
	return grow(spans)
}

func grow(spans []Span) (*Node, error) {
	// The calls of one reply begin together, and their names differ only in a number.
	slices.SortStableFunc(spans, func(a, b Span) int {
		return cmp.Or(a.Opened-b.Opened, len(a.CallName)-len(b.CallName), strings.Compare(a.CallName, b.CallName))
	})
	nodes := map[string]*Node{"": {}}
	for _, s := range spans {
		nodes[s.ID] = &Node{Span: s}
	}
	for _, s := range spans {
		nodes[s.Parent].Children = append(nodes[s.Parent].Children, nodes[s.ID])
	}
	if len(nodes[""].Children) == 0 {
		return nil, errors.New("the journal is empty")
	}
	return nodes[""].Children[0], nil
}

// All yields the node and everything under it, each with its depth.
func (n *Node) All() iter.Seq2[int, *Node] {
	return func(yield func(int, *Node) bool) { n.walk(0, yield) }
}

func (n *Node) walk(depth int, yield func(int, *Node) bool) bool {
	return yield(depth, n) && !slices.ContainsFunc(n.Children, func(child *Node) bool { return !child.walk(depth+1, yield) })
}

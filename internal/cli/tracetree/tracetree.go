// Package tracetree arranges a run's spans as a tree, for the command line and the console to show.
package tracetree

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"interlock/internal/domain/run"
	"interlock/internal/domain/views/trace"
)

// Node is a span with its parts, in the order in which they began.
type Node struct {
	trace.Span
	Children []*Node `json:"children,omitempty"`
}

// Of returns the whole trace of a journal, with the spans that are still open.
func Of(events []run.Event) (*Node, error) {
	var t trace.Tracer
	var spans []trace.Span
	for i, event := range events {
		closed, err := t.Add(event)
		if err != nil {
			return nil, fmt.Errorf("event %d: %w", i+1, err)
		}
		spans = append(spans, closed...)
	}
	return grow(append(spans, t.Unfinished()...))
}

func grow(spans []trace.Span) (*Node, error) {
	// The calls of one reply begin together, and their names differ only in a number.
	slices.SortStableFunc(spans, func(a, b trace.Span) int {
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

package main

import (
	"context"
	"io"
	"slices"
	"strings"
	"time"

	"interlock/internal/base/terminal"
	"interlock/internal/cli/figure"
	"interlock/internal/cli/tracetree"
	"interlock/internal/domain/views/trace"
	"interlock/shared/client"
	"interlock/shared/fault"
)

type traceCommand struct {
	RunID string `arg:"" name:"run" help:"The run's ID."`
	connectFlags
}

func (c traceCommand) Run(ctx context.Context, h host) error {
	return c.connect(ctx, h, operator(), func(server client.Client) error {
		root, err := traceOf(ctx, server, c.RunID)
		if err != nil {
			return err
		}
		if c.JSON {
			return printJSON(h, root)
		}
		terminal.Printf(h.stdout, "%s, trace %s", c.RunID, trace.ID(c.RunID))
		printTree(h.stdout, root, "", "", time.Now())
		return nil
	})
}

// traceOf puts each sub-agent's trace under the call that started it.
func traceOf(ctx context.Context, server client.Client, runID string) (*tracetree.Node, error) {
	recording, err := server.Recording(ctx, runID)
	if err != nil {
		return nil, err
	}
	root, err := tracetree.Of(recording.Events)
	if err != nil {
		return nil, err
	}
	for _, node := range root.Children {
		if node.Kind != trace.Call || node.Ref == "" {
			continue
		}
		if child, err := traceOf(ctx, server, node.Ref); err == nil {
			node.Children = append(node.Children, child)
		} else if !fault.Is(err, fault.CodeRunRemoved) {
			return nil, err
		}
	}
	return root, nil
}

func printTree(w io.Writer, n *tracetree.Node, branch, indent string, now time.Time) {
	terminal.Printf(w, "%s%s", branch, strings.Join(slices.Concat([]string{n.Name, figure.Duration(n.Duration(now))}, figure.Facts(n.Span)), "  "))
	for i, child := range n.Children {
		if i < len(n.Children)-1 {
			printTree(w, child, indent+"├─ ", indent+"│  ", now)
		} else {
			printTree(w, child, indent+"└─ ", indent+"   ", now)
		}
	}
}

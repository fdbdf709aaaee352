package importer

import (
	"cmp"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"interlock/internal/base/reason"
	"interlock/internal/declared/template"
)

// FromMCP drafts a tool from a server's definition.
func FromMCP(tool *mcp.Tool) (Draft, error) {
	d, err := fromMCP(tool)
	if err != nil {
		return d, fmt.Errorf("the server's tool %.80q: %w", tool.Name, err)
	}
	return d, nil
}

func fromMCP(tool *mcp.Tool) (d Draft, err error) {
	d = Draft{
		Purpose: cmp.Or(reason.Excerpt(reason.Line(tool.Description)), "Calls "+sentence(tool.Name)+"."), input: map[string]*bounded{},
		MayWrite: tool.Annotations == nil || !tool.Annotations.ReadOnlyHint, call: call{MCP: tool.Name},
	}
	input, root := readerOf(tool.InputSchema)
	b := &binder{reader: input}
	s, err := b.schema(root)
	if err == nil && (s.kind != "object" || s.choices != nil) {
		err = unsupported("its input is not one object")
	}
	if err == nil {
		d.call.Arguments, err = d.takeFields(b, s)
	}
	if err == nil && tool.OutputSchema != nil {
		output, root := readerOf(tool.OutputSchema)
		d.output, err = output.sketch("output", root, outputLevels)
	}
	d.Notes = b.leftOut
	return d, err
}

// readerOf reads a schema that stands alone, and so can refer to no file.
func readerOf(schema any) (_ *reader, root any) {
	d := documents{parsed: map[string]any{}}
	d.add("", template.Decoded(schema))
	return &reader{documents: d}, d.parsed[""]
}

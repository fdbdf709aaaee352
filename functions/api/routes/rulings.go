package routes

import (
	"context"
	"encoding/json"
	"slices"

	"interlock/internal/domain/views"
	"interlock/shared/client/api"
)

const (
	// maxRulingBytes keeps a page inside Lambda's response limit.
	maxRulingBytes = 3 << 20
	runsAtOnce     = 32
)

func (h *handler) listRulings(ctx context.Context, in api.RulingQuery) (out api.RulingPage, err error) {
	filter, err := filterOf(in.Filter)
	if err != nil {
		return out, err
	}
	runs, next, err := h.Journal.Index.All(ctx, filter)
	out.Calls, out.Runs = []views.Ruled{}, []api.RuledRun{}
	size := 0
	for some := range slices.Chunk(runs, runsAtOnce) {
		found, err := h.Viewer().Rulings(ctx, some)
		if err != nil {
			return out, err
		}
		for i, rulings := range found {
			encoded, _ := json.Marshal(rulings.Calls) // It has been JSON before.
			size += len(encoded)
			if size > maxRulingBytes && len(out.Runs) > 0 {
				return out, nil
			}
			out.Calls, out.Next = append(out.Calls, rulings.Calls...), some[i].Cursor()
			out.Runs = append(out.Runs, api.RuledRun{ID: some[i].ID, At: some[i].At, Lost: rulings.Lost})
		}
	}
	out.Next = next
	return out, err
}

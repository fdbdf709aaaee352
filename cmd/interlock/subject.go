package main

import (
	"context"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"interlock/internal/base/terminal"
	"interlock/shared/client"
	"interlock/shared/client/api"
	"interlock/shared/fault"
)

type subjectCommand struct {
	Export exportSubjectCommand `cmd:"" help:"Print, as JSON, all that is held of a caller."`
	Erase  eraseSubjectCommand  `cmd:"" help:"Cancel a caller's runs and erase them, down to the hashes that dedupe and the audit need."`
}

type subjectFlags struct {
	ID     string `arg:"" help:"The caller's ID."`
	Tenant string `required:"" help:"Their tenant."`
	connectFlags
}

// wholeSubject joins every page of a subject's runs.
func wholeSubject[T any](ctx context.Context, list api.Route[api.SubjectQuery, api.SubjectPage[T]], f subjectFlags) (whole api.SubjectPage[T], err error) {
	whole.Runs = []T{}
	for page, err := range client.Pages(ctx, list, api.SubjectQuery{Page: api.Page{Limit: 10}, Body: api.Subject{ID: f.ID, Tenant: f.Tenant}}) {
		if err != nil {
			return whole, err
		}
		whole.Runs, whole.Unreachable = append(whole.Runs, page.Runs...), page.Unreachable
	}
	return whole, nil
}

type exportSubjectCommand struct{ subjectFlags }

func (c exportSubjectCommand) Run(ctx context.Context, h host) error {
	return c.connect(ctx, h, operator(), func(server client.Client) error {
		exported, err := wholeSubject(ctx, server.Routes().ExportSubject, c.subjectFlags)
		for i := 0; i < len(exported.Runs) && err == nil; i++ {
			err = fetchRest(ctx, server, exported.Runs[i].Attachments)
		}
		if err != nil {
			return err
		}
		return printJSON(h, exported)
	})
}

// fetchRest fills in the files that their page had no room for. One that was never stored stays empty.
func fetchRest(ctx context.Context, server client.Client, files []api.ExportedFile) error {
	for i, file := range files {
		if file.Data != nil {
			continue
		}
		upload, err := server.Routes().GetAttachment(ctx, api.AttachmentQuery{ID: file.RunID, SHA256: file.SHA256})
		if err != nil && !fault.Is(err, fault.CodeAttachmentNotFound) {
			return err
		}
		files[i].Data = upload.Data
	}
	return nil
}

type eraseSubjectCommand struct {
	subjectFlags
	Patience time.Duration `default:"10s" help:"How long to wait for the next run to be erased."`
}

// erasure is what an erase came to.
type erasure struct {
	Erased      []string         `json:"erased_runs"`
	Pending     []api.ErasingRun `json:"pending_runs"`
	Downstream  []api.Trace      `json:"downstream"`
	Unreachable []string         `json:"unreachable"`
}

func (c eraseSubjectCommand) Run(ctx context.Context, h host) error {
	return c.connect(ctx, h, operator(), func(server client.Client) error {
		e, err := c.erase(ctx, server)
		if err != nil {
			return err
		}
		if !c.JSON {
			e.print(h.stdout)
		} else if err := printJSON(h, e); err != nil {
			return err
		}
		if len(e.Pending) > 0 {
			return exitWaiting
		}
		return nil
	})
}

// erase repeats its order until no run is left, or none has gone for a while.
func (c eraseSubjectCommand) erase(ctx context.Context, server client.Client) (e erasure, err error) {
	traces := map[string][]api.Trace{}
	for progressed := time.Now(); ; time.Sleep(2 * server.PollEvery()) {
		page, err := wholeSubject(ctx, server.Routes().EraseSubject, c.subjectFlags)
		if err != nil {
			return e, err
		}
		if len(page.Runs) != len(e.Pending) {
			progressed = time.Now()
		}
		e.Pending, e.Unreachable = page.Runs, page.Unreachable
		for _, r := range page.Runs {
			traces[r.ID] = joinTraces(traces[r.ID], r.Downstream)
		}
		if len(page.Runs) == 0 || time.Since(progressed) > c.Patience {
			break
		}
	}
	for _, id := range slices.Sorted(maps.Keys(traces)) {
		e.Downstream = append(e.Downstream, traces[id]...)
		if !slices.ContainsFunc(e.Pending, func(r api.ErasingRun) bool { return r.ID == id }) {
			e.Erased = append(e.Erased, id)
		}
	}
	return e, nil
}

// joinTraces keeps the fullest account of each effect. A run that is still going has more to tell later, and one that is half erased has less.
func joinTraces(known, told []api.Trace) []api.Trace {
	for _, trace := range told {
		i := slices.IndexFunc(known, func(t api.Trace) bool { return t.Tool == trace.Tool && t.Key == trace.Key })
		if i < 0 {
			known = append(known, trace)
		} else if len(trace.IDs) > len(known[i].IDs) {
			known[i] = trace
		}
	}
	return known
}

func (e erasure) print(w io.Writer) {
	terminal.Printf(w, "Erased %d runs.", len(e.Erased))
	for _, r := range e.Pending {
		terminal.Printf(w, "%s is not erased yet. It is waiting for %s, and then will be.", r.ID, r.WaitingFor)
	}
	terminal.Printf(w, "\nOut of reach:")
	for _, t := range e.Downstream {
		if t.LedgerKept {
			terminal.Printf(w, "- The ledger of %s, which is no longer deployed, and what it did under the key %s.", t.Tool, t.Key)
		} else {
			terminal.Printf(w, "- In %s, what %s did under the key %s: %s", t.System, t.Tool, t.Key, strings.Join(t.IDs, ", "))
		}
	}
	for _, place := range e.Unreachable {
		terminal.Printf(w, "- %s", place)
	}
}

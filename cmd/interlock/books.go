package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"strconv"
	"strings"
	"time"

	"interlock/internal/base/retry"
	"interlock/internal/base/terminal"
	"interlock/internal/cli/review"
	"interlock/internal/cli/spreadsheet"
	"interlock/internal/domain/books"
	"interlock/internal/domain/views"
	"interlock/shared/client"
	"interlock/shared/client/api"
	"interlock/shared/contract"
	"interlock/shared/money"
)

type verifyCommand struct {
	Since moment `required:"" placeholder:"WHEN" help:"From this time, date or age, such as 2027-01-31 or 30d."`
	Until moment `placeholder:"WHEN" help:"Before this."`
	CSV   string `name:"csv" placeholder:"FILE" help:"Also save the period's effects, with their amounts, their approvers and any difference."`
	connectFlags
}

func (c verifyCommand) Run(ctx context.Context, h host) error {
	return c.connect(ctx, h, operator(), func(server client.Client) error {
		report, err := c.verify(ctx, h, server)
		if err != nil {
			return err
		}
		if c.JSON {
			err = printJSON(h, report)
		} else {
			review.Verification(h.stdout, report.Verification, report.Found)
		}
		if err == nil && c.CSV != "" {
			err = c.save(ctx, server, report)
		}
		switch {
		case err != nil, report.Balances():
			return err
		case report.Differences > 0:
			return exitError
		default:
			return exitUnavailable
		}
	})
}

// verify returns a verification that has ended, with all of its differences.
func (c verifyCommand) verify(ctx context.Context, h host, server client.Client) (report api.VerificationPage, err error) {
	routes := server.Routes()
	report.Verification, err = routes.Verify(ctx, api.With[api.VerificationRequest]{Body: api.VerificationRequest{Since: c.Since.Time, Until: c.Until.Time}})
	if err != nil {
		return report, err
	}
	query := api.VerificationQuery{ID: report.ID}
	terminal.Printf(h.stderr, "Verifying, as %s.", query.ID)
	for err == nil && !report.Ended() {
		err = retry.Sleep(ctx, server.PollEvery())
		if err == nil {
			report, err = routes.GetVerification(ctx, api.VerificationQuery{ID: query.ID, Page: api.Page{Limit: 1}})
		}
	}
	if err != nil {
		return report, err
	}
	report.Found, report.Next = []books.Difference{}, ""
	for page, err := range client.Pages(ctx, routes.GetVerification, query) {
		if err != nil {
			return report, err
		}
		report.Found = append(report.Found, page.Found...)
	}
	return report, nil
}

func (c verifyCommand) save(ctx context.Context, server client.Client, report api.VerificationPage) error {
	file, err := os.OpenFile(c.CSV, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(writeBooks(ctx, file, server, api.EffectQuery{Filter: api.Filter{Since: report.Since, Until: report.End()}}, report.Found), file.Close())
}

type exportEffectsCommand struct {
	Tool string `placeholder:"NAME" help:"Only this tool's."`
	periodFlags
	targetFlags
}

func (c exportEffectsCommand) Run(ctx context.Context, h host) error {
	return c.connect(ctx, h, operator(), func(server client.Client) error {
		return writeBooks(ctx, h.stdout, server, api.EffectQuery{Tool: c.Tool, Filter: c.filter()}, nil)
	})
}

// writeBooks writes a row for each effect, and then one for each that only the downstream has.
func writeBooks(ctx context.Context, w io.Writer, server client.Client, query api.EffectQuery, differences []books.Difference) error {
	sheet, byEffect := spreadsheet.New(w), map[string]books.Difference{}
	for _, d := range differences {
		byEffect[d.EffectID] = d
	}
	err := sheet.Row("effect_id", "time", "tenant", "agent", "run_id", "caller", "tool", "status", "resource", "amount", "amount_minor", "currency",
		"rules", "approved_by", "edited_by", "settled_by", "downstream_ids", "idempotency_key", "undoes", "undone_by", "difference", "downstream_amount")
	for page, pageErr := range client.Pages(ctx, server.Routes().ListEntries, api.EntryQuery{EffectQuery: query}) {
		err = cmp.Or(err, pageErr)
		for _, entry := range page.Entries {
			err = cmp.Or(err, sheet.Row(rowOf(entry, byEffect[entry.ID])...))
		}
		if err != nil {
			return err
		}
	}
	for _, d := range differences {
		if d.EffectID == "" {
			err = cmp.Or(err, sheet.Row(rowOf(views.Entry{Effect: views.Effect{Tool: d.Tool, Key: d.Key}, DownstreamIDs: []string{d.DownstreamID}}, d)...))
		}
	}
	return cmp.Or(err, sheet.Flush())
}

func rowOf(e views.Entry, d books.Difference) []string {
	var at, minor string
	if e.ID != "" {
		at = cmp.Or(e.MadeAt, e.At).Format(time.RFC3339)
	}
	if e.Amount != nil && e.Amount.Currency != "" {
		minor = strconv.FormatInt(e.Amount.Minor, 10)
	}
	currency := strings.ToUpper(cmp.Or(e.Amount, d.Theirs, &contract.Amount{}).Currency)
	list := func(names []string) string { return strings.Join(names, ", ") }
	return []string{
		e.ID, at, e.Tenant, e.Agent, e.RunID, e.Actor, e.Tool, string(e.Status), e.Resource, figureOf(e.Amount), minor, currency,
		list(e.Rules), list(e.ApprovedBy), list(e.EditedBy), e.SettledBy, list(e.DownstreamIDs), e.Key, e.Undoes, e.UndoneBy, string(d.Kind), figureOf(d.Theirs),
	}
}

// figureOf is an amount in ordinary units, with no currency, so that a column of them adds up.
func figureOf(amount *contract.Amount) string {
	switch {
	case amount == nil:
		return ""
	case amount.Currency == "":
		return amount.String()
	default:
		return money.Number(amount.Minor, amount.Currency)
	}
}

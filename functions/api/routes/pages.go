package routes

import (
	"cmp"
	"regexp"

	"interlock/internal/state/journal"
	"interlock/shared/client/api"
	"interlock/shared/fault"
)

const (
	defaultLimit = 50
	maxLimit     = 200
)

var listCursor = regexp.MustCompile(`^(\d{19}\.[\w.]{1,64})?$`)

// numberCursor is a request's number in its conversation, or a difference's in its verification.
var numberCursor = regexp.MustCompile(`^(\d{10})?$`)

func pageOf(page api.Page) (journal.Page, error) { return pageBy(listCursor, page) }

func pageBy(cursor *regexp.Regexp, page api.Page) (journal.Page, error) {
	if !cursor.MatchString(page.Cursor) {
		return journal.Page{}, errBadCursor()
	}
	return journal.Page{Cursor: page.Cursor, Limit: cmp.Or(page.Limit, defaultLimit)}, nil
}

func filterOf(f api.Filter) (journal.Filter, error) {
	page, err := pageOf(f.Page)
	return journal.Filter{Page: page, Since: f.Since, Until: f.Until, Tenant: f.Tenant}, err
}

func errBadCursor() error {
	return fault.New(fault.Validation, "invalid_cursor", `"cursor" must be the "next_cursor" of an earlier page`)
}

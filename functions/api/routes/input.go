package routes

import (
	"errors"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"time"

	"interlock/internal/base/strict"
	"interlock/internal/state/journal"
	"interlock/shared/fault"
)

const (
	// maxBodyBytes holds the largest input with every character escaped.
	maxBodyBytes = 4 << 20
	defaultLimit = 50
	maxLimit     = 200
)

var listCursor = regexp.MustCompile(`^(\d{19}\.[\w.]{1,64})?$`)

func readBody[T any](r *http.Request) (T, error) {
	var body T
	data, err := io.ReadAll(http.MaxBytesReader(nil, r.Body, maxBodyBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return body, fault.New(fault.Validation, "too_large", "the body is too large: the limit is %d bytes", maxBodyBytes)
	} else if err != nil {
		return body, fault.New(fault.Usage, "incomplete_body", "the body could not be read to its end")
	}
	return body, strict.Decode(data, &body)
}

func readLimit(r *http.Request) (int, error) {
	if !r.URL.Query().Has("limit") {
		return defaultLimit, nil
	}
	limit, err := strconv.Atoi(r.URL.Query().Get("limit"))
	if err != nil || limit < 1 || limit > maxLimit {
		return 0, fault.New(fault.Validation, "invalid_limit", `"limit" must be a whole number from 1 to %d`, maxLimit)
	}
	return limit, nil
}

func readPage(r *http.Request) (journal.Page, error) {
	cursor := r.URL.Query().Get("cursor")
	if !listCursor.MatchString(cursor) {
		return journal.Page{}, errBadCursor()
	}
	limit, err := readLimit(r)
	return journal.Page{Cursor: cursor, Limit: limit}, err
}

// readFilter also refuses a parameter that it does not know, which would otherwise filter nothing.
func readFilter(r *http.Request, others ...string) (f journal.Filter, err error) {
	query := r.URL.Query()
	for name := range query {
		if !slices.Contains(append(others, "cursor", "limit", "tenant", "since", "until"), name) {
			return f, fault.New(fault.Validation, "unknown_field", "unknown parameter %.80q", name)
		}
	}
	for name, into := range map[string]*time.Time{"since": &f.Since, "until": &f.Until} {
		if !query.Has(name) {
			continue
		}
		if *into, err = time.Parse(time.RFC3339, query.Get(name)); err != nil || into.Year() < 1970 || into.Year() > 2200 {
			return f, fault.New(fault.Validation, "invalid_field", "%q must be a time from 1970 to 2200, such as 2027-01-31T09:00:00Z", name)
		}
	}
	f.Tenant = query.Get("tenant")
	f.Page, err = readPage(r)
	return f, err
}

func errBadCursor() error {
	return fault.New(fault.Validation, "invalid_cursor", `"cursor" must be the "next_cursor" of an earlier page`)
}

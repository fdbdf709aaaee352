package routes

import (
	"errors"
	"io"
	"net/http"
	"regexp"
	"strconv"

	"interlock/shared/fault"
	"interlock/shared/journal"
	"interlock/shared/strict"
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

func errBadCursor() error {
	return fault.New(fault.Validation, "invalid_cursor", `"cursor" must be the "next_cursor" of an earlier page`)
}

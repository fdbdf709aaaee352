package route

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"interlock/internal/base/strict"
	"interlock/shared/fault"
)

// maxBodyBytes holds the largest input with every character escaped. A Body's tag maxBytes can allow more.
const maxBodyBytes = 4 << 20

// decode fills an input. A list that can be filtered refuses a parameter that it does not know, which would otherwise filter nothing.
func decode(r *http.Request, in reflect.Value) (err error) {
	query := r.URL.Query()
	for _, field := range reflect.VisibleFields(in.Type()) {
		into, name := in.FieldByIndex(field.Index), field.Tag.Get("query")
		switch {
		case field.Name == "Body":
			limit, _ := strconv.Atoi(field.Tag.Get("maxBytes"))
			err = cmp.Or(err, decodeBody(r, cmp.Or(limit, maxBodyBytes), into.Addr().Interface()))
		case field.Tag.Get("path") != "":
			into.SetString(r.PathValue(field.Tag.Get("path")))
		case field.Tag.Get("header") != "":
			into.SetString(r.Header.Get(field.Tag.Get("header")))
		case name != "" && query.Has(name):
			err = cmp.Or(err, decodeParameter(name, query[name], field.Tag, into.Addr().Interface()))
			query.Del(name)
		}
	}
	if in.FieldByName("Filter").IsValid() && len(query) > 0 {
		return fault.New(fault.Validation, fault.CodeUnknownField, "unknown parameter %.80q", slices.Min(slices.Collect(maps.Keys(query))))
	}
	return err
}

func decodeBody(r *http.Request, limit int, into any) error {
	data, err := ReadBody(r, limit)
	if err != nil {
		return err
	}
	return strict.Decode(data, into)
}

// ReadBody reads no further than a limit.
func ReadBody(r *http.Request, limit int) ([]byte, error) {
	data, err := io.ReadAll(http.MaxBytesReader(nil, r.Body, int64(limit)))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, fault.New(fault.Validation, fault.CodeTooLarge, "the body is too large: the limit is %d bytes", limit)
	} else if err != nil {
		return nil, fault.New(fault.Usage, "incomplete_body", "the body could not be read to its end")
	}
	return data, nil
}

func decodeParameter(name string, values []string, tag reflect.StructTag, into any) (err error) {
	switch into := into.(type) {
	case *string:
		*into = values[0]
		if *into == "" && tag.Get("minLength") != "" {
			return fault.New(fault.Validation, fault.CodeInvalidField, "%q cannot be empty", name)
		}
	case *[]string:
		*into = strings.FieldsFunc(strings.Join(values, ","), func(r rune) bool { return r == ',' || r == ' ' })
	case *bool:
		*into, err = strconv.ParseBool(values[0])
		if err != nil {
			return fault.New(fault.Validation, fault.CodeInvalidField, "%q must be true or false", name)
		}
	case *int:
		least, _ := strconv.Atoi(tag.Get("minimum"))
		most, _ := strconv.Atoi(tag.Get("maximum"))
		*into, err = strconv.Atoi(values[0])
		if err != nil || *into < least || *into > most {
			return fault.New(fault.Validation, "invalid_"+name, "%q must be a whole number from %d to %d", name, least, most)
		}
	case *time.Time:
		*into, err = time.Parse(time.RFC3339, values[0])
		if err != nil || into.Year() < 1970 || into.Year() > 2200 {
			return fault.New(fault.Validation, fault.CodeInvalidField, "%q must be a time from 1970 to 2200, such as 2027-01-31T09:00:00Z", name)
		}
	}
	return nil
}

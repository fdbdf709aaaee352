package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"unicode"
	"unicode/utf16"

	"interlock/internal/aws/gateway"
	"interlock/shared/fault"
)

// StatusError is an answer of 400 or above.
type StatusError struct {
	Status int
	Cause  *fault.Error
}

func (e *StatusError) Error() string { return e.Cause.Error() }
func (e *StatusError) Unwrap() error { return e.Cause }

func call[Out any](ctx context.Context, c Client, method, path, key string, body any) (out Out, err error) {
	request, err := c.request(ctx, method, path, body)
	if err != nil {
		return out, err
	}
	if key != "" {
		request.Header.Set("Idempotency-Key", key)
	}
	response, err := cmp.Or(c.HTTP, http.DefaultClient).Do(request)
	if err != nil {
		return out, err
	}
	defer response.Body.Close()
	if response.StatusCode < http.StatusBadRequest {
		err = json.NewDecoder(response.Body).Decode(&out)
		return out, err
	}
	cause := &fault.Error{}
	if json.NewDecoder(response.Body).Decode(cause) != nil || cause.Code == "" { // It is API Gateway's own.
		cause = fault.New(fault.Infrastructure, "gateway_refused", "%s answered %s; interlock doctor may say why", c.URL, response.Status)
	}
	return out, &StatusError{response.StatusCode, cause}
}

func (c Client) request(ctx context.Context, method, path string, body any) (_ *http.Request, err error) {
	var payload []byte
	if body != nil {
		if payload, err = json.Marshal(body); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(c.URL, "/")+path, bytes.NewReader(payload))
	if err != nil {
		return nil, err
	}
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	if reflect.ValueOf(c.Actor).IsZero() {
		return request, nil
	}
	caller, err := json.Marshal(c.Actor)
	request.Header.Set(gateway.ActorHeader, ascii(string(caller)))
	return request, err
}

// ascii keeps JSON the same JSON, in the only characters that a header is sure to carry.
func ascii(text string) string {
	var escaped strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		if unit < unicode.MaxASCII {
			escaped.WriteByte(byte(unit))
		} else {
			fmt.Fprintf(&escaped, `\u%04x`, unit)
		}
	}
	return escaped.String()
}

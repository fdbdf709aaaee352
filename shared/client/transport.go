package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"reflect"
	"strconv"
	"strings"
	"time"

	"interlock/internal/base/route"
	"interlock/shared/client/api"
	"interlock/shared/fault"
)

// Routes returns every route of the API, as a function that calls it.
func (c Client) Routes() (routes api.Routes) {
	for i, op := range route.Operations[api.Routes]() {
		field := reflect.ValueOf(&routes).Elem().Field(i)
		field.Set(reflect.MakeFunc(field.Type(), func(args []reflect.Value) []reflect.Value {
			out := reflect.New(op.Out)
			request, err := encode(args[0].Interface().(context.Context), strings.TrimSuffix(c.URL, "/"), op, args[1])
			if err == nil {
				err = c.send(request, out.Interface())
			}
			return []reflect.Value{out.Elem(), reflect.ValueOf(&err).Elem()}
		}))
	}
	return routes
}

func encode(ctx context.Context, base string, op route.Operation, in reflect.Value) (request *http.Request, err error) {
	var body []byte
	path, query, header := op.Path, url.Values{}, http.Header{}
	for _, field := range reflect.VisibleFields(op.In) {
		switch value := in.FieldByIndex(field.Index); {
		case field.Name == "Body":
			header.Set("Content-Type", "application/json")
			body, err = json.Marshal(value.Interface())
		case field.Tag.Get("path") != "":
			if strings.Trim(value.String(), ".") == "" { // No escaping keeps these from naming another route.
				return nil, fault.New(fault.Usage, fault.CodeMissingField, "%q is not an ID", value.String())
			}
			path = strings.Replace(path, "{"+field.Tag.Get("path")+"}", url.PathEscape(value.String()), 1)
		case value.IsZero():
		case field.Tag.Get("header") != "":
			header.Set(field.Tag.Get("header"), value.String())
		case field.Tag.Get("query") != "":
			query[field.Tag.Get("query")] = parameter(value.Interface())
		}
	}
	if len(query) > 0 {
		path += "?" + query.Encode()
	}
	if err == nil {
		request, err = http.NewRequestWithContext(ctx, op.Method, base+path, bytes.NewReader(body))
	}
	if err != nil {
		return nil, err
	}
	request.Header = header
	return request, nil
}

func parameter(value any) []string {
	switch v := value.(type) {
	case []string:
		return v
	case time.Time:
		return []string{v.Format(time.RFC3339Nano)}
	default:
		return []string{fmt.Sprint(v)}
	}
}

// RoundTrip sends any request as the client's caller. So a Client can be the transport of an MCP client.
func (c Client) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+strings.TrimSpace(c.Token))
	}
	if !reflect.ValueOf(c.Actor).IsZero() {
		request.Header.Set(api.ActorHeader, api.Naming(c.Actor))
	}
	return cmp.Or(c.HTTP, http.DefaultClient).Do(request)
}

func (c Client) send(request *http.Request, out any) error {
	response, err := c.RoundTrip(request)
	if err != nil {
		return err
	}
	if stream, streams := out.(*api.Stream); streams && response.StatusCode == http.StatusOK {
		*stream = readStream(response.Body)
		return nil
	}
	defer response.Body.Close()
	if response.StatusCode < http.StatusMultipleChoices {
		if err := json.NewDecoder(response.Body).Decode(out); err != nil {
			return fmt.Errorf("reading the answer to %s %s: %w", request.Method, request.URL.Path, err)
		}
		return nil
	}
	cause := &fault.Error{}
	if json.NewDecoder(response.Body).Decode(cause) != nil || cause.Code == "" { // It is API Gateway's own.
		cause = fault.New(fault.Infrastructure, "gateway_refused", "%s answered %s; interlock doctor may say why", c.URL, response.Status)
	}
	seconds, _ := strconv.Atoi(response.Header.Get("Retry-After")) // Without one, it is zero.
	cause.HTTPStatus, cause.RetryAfter = response.StatusCode, time.Duration(seconds)*time.Second
	return cause
}

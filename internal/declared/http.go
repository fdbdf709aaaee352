package declared

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"interlock/internal/base/strict"
	"interlock/internal/declared/manifest"
	"interlock/internal/declared/template"
	"interlock/shared/fault"
	"interlock/shared/rest"
	"interlock/shared/tool"
)

func (s Server) sendHTTP(ctx context.Context, declared manifest.Request, scope template.Scope, query string) (answer, error) {
	request, err := s.newRequest(ctx, declared, scope)
	if err != nil {
		return answer{}, err
	}
	request.URL.RawQuery = cmp.Or(query, request.URL.RawQuery)
	response, err := s.API.RoundTrip(request)
	if err != nil {
		return answer{}, err
	}
	defer response.Body.Close()
	if err := rest.Classify(system, response); err != nil {
		return answer{none: rest.SaysNone(response)}, err
	}
	body, err := decode(response)
	return answer{body: body, nextQuery: nextLink(response.Header)}, err
}

// decode gives nil for no body, and {"text": …} for plain text. A page is no answer: it may be a proxy's.
func decode(response *http.Response) (body any, err error) {
	data, err := rest.ReadBody(response)
	data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\uFEFF")))
	switch {
	case err != nil || len(data) == 0:
		return nil, err
	case !strict.TooDeep(data) && json.Valid(data):
		return body, strict.KeepNumbers(data, &body)
	case strings.HasPrefix(response.Header.Get("Content-Type"), "text/plain") && utf8.Valid(data) && !bytes.ContainsAny(data[:1], "<{["):
		return map[string]any{"text": string(data)}, nil
	default:
		return nil, tool.Malformed(system)
	}
}

var linkToNext = regexp.MustCompile(`<([^>]*)>[^<]*\brel="?(?:[^",;]* )?next\b`)

// nextLink takes only the query of a Link header's URL, so that no server can lead the tool's credentials elsewhere.
func nextLink(header http.Header) *string {
	if link := linkToNext.FindStringSubmatch(strings.Join(header.Values("Link"), ",")); link != nil {
		return new(queryOf(link[1]))
	}
	return nil
}

func queryOf(link string) string {
	parsed, err := url.Parse(link)
	if err != nil {
		return ""
	}
	return parsed.RawQuery
}

func (s Server) newRequest(ctx context.Context, declared manifest.Request, scope template.Scope) (*http.Request, error) {
	target, err := s.urlOf(declared, scope)
	if err != nil {
		return nil, err
	}
	payload, mediaType, err := bodyOf(declared, scope)
	if err != nil {
		return nil, err
	}
	method, _ := declared.Route()
	request, err := http.NewRequestWithContext(ctx, method, target, bytes.NewReader(payload))
	if err != nil {
		return nil, unfit("the request's URL could not be formed")
	}
	request.Header.Set("Accept", "application/json")
	if mediaType != "" {
		request.Header.Set("Content-Type", mediaType)
	}
	maps.Copy(request.Header, s.headers)
	filled, err := scope.Fill(declared.Headers.JSON)
	headers, _ := filled.(map[string]any)
	for name, value := range headers {
		request.Header.Set(name, template.String(value))
	}
	return request, err
}

func (s Server) urlOf(declared manifest.Request, scope template.Scope) (string, error) {
	base, err := s.API.URL()
	if err != nil {
		return "", err
	}
	_, route := declared.Route()
	filled, err := scope.Text(route, rest.Escape)
	if err != nil {
		return "", err
	}
	path, inRoute, _ := strings.Cut(filled, "?")
	route, _, _ = strings.Cut(route, "?")
	written := strings.Split(route, "/")
	for i, segment := range strings.Split(path, "/") {
		if segment != written[i] && strings.Trim(segment, ".") == "" { // No escaping keeps these from naming another resource.
			return "", tool.NotFound()
		}
	}
	query, err := encode(declared.Query.JSON, declared.Lists, scope)
	queries := slices.DeleteFunc([]string{base.RawQuery, inRoute, query}, func(q string) bool { return q == "" })
	base.RawQuery, base.Fragment = "", ""
	return strings.TrimSuffix(strings.TrimSuffix(base.String(), "/")+path+"?"+strings.Join(queries, "&"), "?"), err
}

func bodyOf(declared manifest.Request, scope template.Scope) (payload []byte, mediaType string, err error) {
	if declared.Form.JSON != nil {
		form, err := encode(declared.Form.JSON, declared.Lists, scope)
		return []byte(form), "application/x-www-form-urlencoded", err
	}
	body, err := scope.Fill(declared.JSON.JSON)
	if body == nil || err != nil {
		return nil, "", err
	}
	payload, err = json.Marshal(body)
	return payload, "application/json", err
}

// encode writes a query or a form.
func encode(fields any, lists manifest.Lists, scope template.Scope) (string, error) {
	filled, err := scope.Fill(fields)
	f := form{url.Values{}, lists}
	object, _ := filled.(map[string]any)
	for name, value := range object {
		err = cmp.Or(err, f.add(name, value))
	}
	return strings.ReplaceAll(f.Encode(), "+", "%20"), err
}

type form struct {
	url.Values
	lists manifest.Lists
}

// add writes an object's fields as name[field].
func (f form) add(name string, value any) (err error) {
	switch v := value.(type) {
	case map[string]any:
		for field, inner := range v {
			err = cmp.Or(err, f.add(name+"["+field+"]", inner))
		}
	case []any:
		return f.addList(name, v)
	case nil:
		f.Add(name, "")
	default:
		f.Add(name, template.String(v))
	}
	return err
}

func (f form) addList(name string, list []any) (err error) {
	var texts []string
	for i, item := range list {
		switch _, isObject := item.(map[string]any); {
		case f.lists == manifest.Brackets || isObject:
			err = cmp.Or(err, f.add(fmt.Sprintf("%s[%d]", name, i), item))
		case f.lists != manifest.Commas:
			err = cmp.Or(err, f.add(name, item))
		case strings.Contains(template.String(item), ","):
			return unfit("an item of " + name + " has a comma, which would make it two")
		default:
			texts = append(texts, template.String(item))
		}
	}
	if texts != nil {
		f.Add(name, strings.Join(texts, ","))
	}
	return err
}

func unfit(why string) error {
	return tool.Refuse(fault.Validation, fault.CodeInvalidArguments, why, "")
}

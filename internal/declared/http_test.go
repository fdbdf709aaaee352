package declared_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"interlock/internal/test/testkit"
)

func answering(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func TestARequestIsSentAsItIsDeclared(t *testing.T) {
	t.Parallel()
	const input = `input:
  id: {type: string, pattern: '^'}
  n: {type: integer, minimum: 0}
  tags: {type: array, maxItems: 3, items: {type: string, pattern: '^'}, optional: true}
  skipped: {type: boolean, optional: true}
`
	for call, want := range map[string]string{
		`{http: GET /things/$input.id}`:                                                          `GET /v1/things/a%2Fb?n=9007199254740993&tags=x&tags=y%20z  `,
		`{http: 'delete /things/${input.id}.json?v=007', lists: commas}`:                         `DELETE /v1/things/a%2Fb.json?v=007&n=9007199254740993&tags=x%2Cy%20z  `,
		`{http: HEAD /$$count/, omit: [id, n], lists: brackets}`:                                 `HEAD /v1/$count/?tags%5B0%5D=x&tags%5B1%5D=y%20z  `,
		`{http: PUT /things, query: {for: $caller.attributes.customer_id}}`:                      `PUT /v1/things?for=cus_sandbox application/json {"id":"a/b","n":9007199254740993,"tags":["x","y z"]}`,
		`{http: PATCH /t, json: [{op: 1.10, v: $input.n, u: $input.skipped}], omit: [id, tags]}`: `PATCH /v1/t application/json [{"op":1.10,"v":9007199254740993}]`,
		`{http: POST /t, form: {meta: {who: "user $caller.id"}}, omit: [tags]}`:                  `POST /v1/t application/x-www-form-urlencoded id=a%2Fb&meta%5Bwho%5D=user%20customer-1&n=9007199254740993`,
	} {
		var got string
		s := overHTTP(t, read+input+"call: "+call, func(_ http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			got = fmt.Sprintf("%s %s %s %s", r.Method, r.RequestURI, r.Header.Get("Content-Type"), body)
		})
		s.want(`{"id": "a/b", "n": 9007199254740993, "tags": ["x", "y z"]}`, "SUCCEEDED {}")
		if got != want {
			t.Errorf("%s sent\n%s, want\n%s", call, got, want)
		}
	}
}

func TestAnArgumentStaysAValue(t *testing.T) {
	t.Parallel()
	var seen atomic.Pointer[http.Request]
	s := overHTTP(t, read+id+"call: {http: 'POST /things/$input.id/parts?a=$input.id', query: {b: $input.id}, headers: {X-Id: <$input.id>}, form: {c: $input.id}}",
		func(_ http.ResponseWriter, r *http.Request) {
			_ = r.ParseForm()
			seen.Store(r)
		})
	pieces := rapid.SampledFrom([]string{"/", "..", ".", "?", "#", "&", "=", "%2F", "%", "+", " ", "\r\n", "\x00", "$caller.id", "${key}", "é", "[x]", ";", "a"})
	for seed := range 100 {
		value := strings.Join(rapid.SliceOfN(pieces, 0, 4).Example(seed), "")
		seen.Store(nil)
		view := s.run(testkit.Encode(t, map[string]string{"id": value}))
		r := seen.Load()
		if refused := strings.Trim(value, ".") == "" || strings.ContainsAny(value, "\r\x00"); refused != (r == nil) || refused != strings.Contains(string(view.Output), "REJECTED") {
			t.Fatalf("%q gave %s", value, view.Output)
		}
		if r == nil {
			continue
		}
		segments := strings.Split(r.URL.EscapedPath(), "/")
		inPath, _ := url.PathUnescape(segments[3])
		want := url.Values{"a": {value}, "b": {value}, "c": {value}}
		if len(segments) != 5 || inPath != value || r.Form.Encode() != want.Encode() || r.Header.Get("X-Id") != "<"+value+">" {
			t.Fatalf("%q was sent as %s with %v and %v", value, r.RequestURI, r.Form, r.Header)
		}
	}
}

func TestACallerWhoLacksAFilterIsRefused(t *testing.T) {
	t.Parallel()
	s := overHTTP(t, read+"call: {http: GET /things, query: {customer: $caller.attributes.customer_id}}", func(http.ResponseWriter, *http.Request) { t.Error("it was sent") })
	s.caller.Attributes = map[string]string{"customer_id": ""}
	s.want(`{}`, "REJECTED not_permitted")
	s.caller.Attributes = nil
	s.want(`{}`, "REJECTED not_permitted")
}

func TestOnlyTheDeclaredOutputIsKept(t *testing.T) {
	t.Parallel()
	s := overHTTP(t, read+id+"call: {http: GET /t, result: data}\noutput: {id: integer, who: string from owner.name, asked: string from $input.id, gone: string, lines: [{n: number}]}",
		answering(200, "\uFEFF"+`{"data": {"id": 9007199254740993, "owner": {"name": "A"}, "gone": null, "secret": 1, "lines": [{"n": 1.5, "x": 1}, null]}}`))
	s.want(`{"id": "x"}`, `SUCCEEDED {"asked":"x","id":9007199254740993,"lines":[{"n":1.5}],"who":"A"}`)
}

func TestABadAnswerToAReadIsATypedError(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		server http.HandlerFunc
		want   string
	}{
		"oversized":  {answering(200, `"`+strings.Repeat("x", 10*4<<20)+`"`), "REJECTED answer_too_large"},
		"cut short":  {answering(200, `{"id": `), "REJECTED answer_malformed"},
		"a page":     {answering(200, `<html>Sign in</html>`), "REJECTED answer_malformed"},
		"deep":       {answering(200, strings.Repeat("[", 100_000)+strings.Repeat("]", 100_000)), "REJECTED answer_malformed"},
		"wrong type": {answering(200, `{"id": 1}`), "REJECTED invalid_tool_output"},
		"a refusal":  {answering(422, `{"message": "Too many seats for the-secret-key"}`), "REJECTED downstream_refused"},
		"ok: false":  {answering(200, `{"ok": false, "error": "the-secret-key is over"}`), "REJECTED downstream_refused"},
		// It is unavailable, or unreachable if a busy machine lets the deadline pass before there is a connection.
		"slow": {func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, "REJECTED downstream_un"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			timeout := map[bool]string{true: "20ms", false: "10s"}[name == "slow"]
			s := overHTTP(t, read+"call: {http: GET /t, failed: {ok: false}}\noutput: {id: string}\ntimeout: "+timeout, c.server)
			if message := s.want(`{}`, c.want); strings.Contains(message, "the-secret-key") {
				t.Errorf("it says %s", message)
			}
		})
	}
}

func TestEqualActionsHaveOneKeyHoweverTheyAreSpelt(t *testing.T) {
	t.Parallel()
	var sent []string
	s := overHTTP(t, strings.Replace(write, "[id]", "[id, rate, fast]", 1)+bare+id+"  rate: {type: number, minimum: 0}\n  fast: {type: [boolean, 'null'], default: false}\n"+
		"normalize: {id: [lower]}\ncall: {http: POST /t}", func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		sent = append(sent, string(body))
	})
	s.want(`{"id": "A", "rate": 1.50}`, "SUCCEEDED")
	s.want(`{"id": "a", "rate": 15e-1, "fast": false}`, "ALREADY_APPLIED")
	s.want(`{"id": "a", "rate": 1.5, "fast": null}`, "ALREADY_APPLIED")
	if len(sent) != 1 || sent[0] != `{"fast":false,"id":"a","rate":1.5}` {
		t.Errorf("it sent %q", sent)
	}
}

func TestFactsNameTheOwnerAndAreKeptTo(t *testing.T) {
	t.Parallel()
	var matched string
	s := overHTTP(t, strings.Replace(write, "[shop]", "$facts.tenant", 1)+id+`idempotency_key: none
look_up: none
facts: {http: GET /things/$input.id, fields: {tenant: string from org.name, version: integer}}
call: {http: POST /things/$input.id, headers: {If-Match: $facts.version}}
output: {was: integer from $facts.version}`, func(w http.ResponseWriter, r *http.Request) {
		matched += r.Header.Get("If-Match")
		answering(200, map[string]string{
			"/v1/things/own": `{"org": {"name": "shop"}, "version": 7}`, "/v1/things/other": `{"org": {"name": "bank"}, "version": 1}`, "/v1/things/odd": `{"org": {"name": "shop"}}`,
		}[r.URL.Path])(w, r)
	})
	s.want(`{"id": "other"}`, "REJECTED not_found")
	s.want(`{"id": "odd"}`, "REJECTED answer_malformed")
	s.want(`{"id": "own"}`, `SUCCEEDED {"was":7}`)
	if matched != "7" {
		t.Errorf("it sent If-Match: %s", matched)
	}
}

// ledger makes a record of each POST and loses its answer. It lists two at a time, after five older ones.
type ledger struct {
	records []map[string]string
	page    func(w http.ResponseWriter, r *http.Request, from func(int) []map[string]string)
}

func (l *ledger) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodPost {
		l.records = append(l.records, map[string]string{"id": fmt.Sprint(5 + len(l.records)), "key": r.Header.Get("Key")})
		panic(http.ErrAbortHandler)
	}
	all := append([]map[string]string{{"id": "0"}, {"id": "1"}, {"id": "2"}, {"id": "3"}, {"id": "4"}}, l.records...)
	l.page(w, r, func(i int) []map[string]string { return all[min(i, len(all)):min(i+2, len(all))] })
}

func TestALookUpReadsEveryPageOrCannotTell(t *testing.T) {
	t.Parallel()
	type records = []map[string]string
	number := func(r *http.Request, name string) (n int) {
		_, _ = fmt.Sscan(r.FormValue(name), &n)
		return n
	}
	send := func(w http.ResponseWriter, body any) { _ = json.NewEncoder(w).Encode(body) }
	byCursor := func(w http.ResponseWriter, r *http.Request, from func(int) records) {
		next := number(r, "at") + 2
		send(w, map[string]any{"data": from(next - 2), "next_cursor": next, "next": fmt.Sprint("https://elsewhere.invalid/x?at=", next)})
	}
	const found, unknown = `SUCCEEDED {"id":"5"}`, "needs_human"
	for name, c := range map[string]struct {
		lookUp, want string
		page         func(http.ResponseWriter, *http.Request, func(int) records)
	}{
		"a cursor":       {"items: data, next_page: {at: $answer.next_cursor}", found, byCursor},
		"a URL":          {"items: data, next_page: $answer.next", found, byCursor},
		"no next_page":   {"items: data", unknown, byCursor},
		"no items":       {"next_page: {at: $answer.next_cursor}", unknown, byCursor},
		"other items":    {"items: results", unknown, byCursor},
		"a stuck cursor": {"items: data, next_page: {ignored: $answer.next_cursor}", unknown, byCursor},
		"a wrong more":   {"items: data, next_page: {at: $answer.next_cursor}, more: has_more", unknown, byCursor},
		"a wrong cursor": {"items: data, next_page: {at: $answer.cursor}", unknown, byCursor},
		"an offset":      {"next_page: {at: $count}", found, func(w http.ResponseWriter, r *http.Request, from func(int) records) { send(w, from(number(r, "at"))) }},
		"a page number": {"next_page: {page: $page}", found, func(w http.ResponseWriter, r *http.Request, from func(int) records) {
			send(w, from(2*max(0, number(r, "page")-1)))
		}},
		"the last ID": {"items: data, next_page: {after: $last.id}, more: has_more", found, func(w http.ResponseWriter, r *http.Request, from func(int) records) {
			send(w, map[string]any{"data": from(number(r, "after") + min(1, len(r.FormValue("after")))), "has_more": true})
		}},
		"a Link header": {"", found, func(w http.ResponseWriter, r *http.Request, from func(int) records) {
			w.Header().Set("Link", fmt.Sprintf(`<https://elsewhere.invalid/?at=0>; rel="first", <https://elsewhere.invalid/x?at=%d>; rel="next"`, number(r, "at")+2))
			send(w, from(number(r, "at")))
		}},
		"a 404": {"", unknown, func(w http.ResponseWriter, r *http.Request, _ func(int) records) { http.NotFound(w, r) }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := &ledger{page: c.page}
			declaration := write + id + "facts: none\nidempotency_key: {header: Key}\ncall: {http: POST /t}\noutput: {id: string}\n" +
				"look_up: {http: GET /t, match: {key: $key}, settle: 1m, " + c.lookUp + "}"
			overHTTP(t, declaration, server.ServeHTTP).want(`{"id": "x"}`, c.want)
			if len(server.records) != 1 {
				t.Errorf("the server has %v", server.records)
			}
		})
	}
}

func TestALookUpCanSayNoneBy404(t *testing.T) {
	t.Parallel()
	posts := 0
	s := overHTTP(t, write+id+"facts: none\nidempotency_key: {query: key}\ncall: {http: POST /t}\nlook_up: {http: GET /t/$key, none: 404, settle: 1m}",
		func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodGet {
				http.NotFound(w, r)
				return
			}
			posts++
			if posts == 1 {
				panic(http.ErrAbortHandler)
			}
		})
	s.want(`{"id": "x"}`, "SUCCEEDED")
	if posts != 2 {
		t.Errorf("it was sent %d times", posts)
	}
}

func TestEachKindOfCredentialsIsSent(t *testing.T) {
	t.Parallel()
	for server, want := range map[string]string{
		"{}":                                  "Bearer the-secret-key",
		"{auth: none, headers: {X-Key: 2.0}}": "2.0",
		"{auth: header, header: X-Key}":       "the-secret-key",
		"{auth: basic}":                       "Basic dGhlLXNlY3JldC1rZXk6",
		"{auth: oauth2, scopes: [a, b]}":      "Bearer token-for-app-a b",
		"{auth: sigv4, service: execute-api, region: eu-west-2}": "/eu-west-2/execute-api/aws4_request",
	} {
		var got string
		s := overHTTP(t, read+"call: {http: GET /t}\nserver: "+server, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			if client, _, _ := r.BasicAuth(); r.URL.Path == "/token" {
				_, _ = fmt.Fprintf(w, `{"access_token": "token-for-%s-%s"}`, client, r.FormValue("scope"))
			} else {
				got = r.Header.Get("Authorization") + r.Header.Get("X-Key")
			}
		}, "THING_TOKEN_URL=$URL/token", "THING_CLIENT_ID=app", "THING_CLIENT_SECRET=client-secret")
		s.want(`{}`, "SUCCEEDED")
		if !strings.Contains(got, want) {
			t.Errorf("%s sent %q", server, got)
		}
	}
}

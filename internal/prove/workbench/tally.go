package workbench

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"sync"

	"interlock/internal/declared/manifest"
	"interlock/internal/declared/template"
	"interlock/shared/rest"
	"interlock/shared/tool/standin"
)

var (
	downstreamKey = regexp.MustCompile(`[0-9a-f]{32}-[0-9]{1,8}`)
	mcpError      = regexp.MustCompile(`"isError":\s*true|"error":\s*\{\s*"code":\s*-`)
)

// tally makes a sandbox of a test server: it passes each request on, and counts the effects. It goes by the scenario's count
// or, with none, by the writes that the server accepts. The tool's own look-up has no say in it.
type tally struct {
	ctx     context.Context
	subject Subject
	server  *realServer
	scope   template.Scope

	mu      sync.Mutex
	effects []string
	counted int
	failure error
	// answers has the first to each key that the server took. No real server can be made to forget them, so expired are those that it would have.
	answers map[string]string
	expired []string
}

func (t *tally) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch r.URL.Path {
	case standin.ForgetKeysPath:
		t.expired = slices.AppendSeq(t.expired, maps.Keys(t.answers))
		clear(t.answers)
	case standin.EffectsPath:
		t.recount()
		if t.failure != nil {
			http.Error(w, t.failure.Error(), http.StatusBadGateway)
			return
		}
		standin.Reply(w, http.StatusOK, t.effects)
	default:
		if err := withinTimeout(t.ctx, func(ctx context.Context) error { return t.pass(ctx, w, r) }); err != nil {
			http.Error(w, "the test server did not answer: "+err.Error(), http.StatusBadGateway)
		}
	}
}

func (t *tally) pass(ctx context.Context, w http.ResponseWriter, r *http.Request) error {
	sent, _ := io.ReadAll(r.Body) // It is in memory.
	request, err := http.NewRequestWithContext(ctx, r.Method, t.server.URL.Scheme+"://"+t.server.URL.Host+r.URL.RequestURI(), bytes.NewReader(sent))
	if err != nil {
		return err
	}
	request.Header = r.Header.Clone()
	request.Header.Del("Accept-Encoding")
	send := rest.Once().Do
	if t.subject.scenario.Declared.Server.Auth == manifest.SigV4 { // The tool has signed for the proxy's address.
		send = t.server.client.API.RoundTrip
	}
	response, err := send(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := rest.ReadBody(response)
	if err != nil {
		return err
	}
	if name := t.subject.breakable(r, sent); name != "" && t.subject.Tool.Writes() {
		accepted := response.StatusCode/100 == 2 && (t.subject.scenario.Declared.Call.MCP == "" || !mcpError.Match(answer))
		t.note(name, accepted, fmt.Sprint(downstreamKey.FindAllString(fmt.Sprint(r.URL, r.Header, string(sent)), -1)), string(answer))
	}
	maps.Copy(w.Header(), response.Header)
	w.WriteHeader(response.StatusCode)
	_, _ = w.Write(answer) // It goes to memory.
	return nil
}

// note counts a write. One that only a key kept from counting still counts, if that key should have expired.
func (t *tally) note(name string, accepted bool, keys, answer string) {
	first, seen := t.answers[keys]
	// Equal answers show a replay only if they hold an ID, which a second effect would not share.
	replayed := seen && first == answer && t.subject.offered().Effect.Receipt.ID != ""
	switch changed := t.recount(); {
	case !accepted:
		return
	case t.subject.scenario.TestServer.Count == nil && !replayed:
		t.effects = append(t.effects, name)
	case !changed && !seen && slices.Contains(t.expired, keys) && len(t.effects) > 0:
		t.effects = append(t.effects, t.effects[0])
	}
	if keys != "[]" && !seen {
		t.answers[keys] = answer
	}
}

// recount adds an effect for each record that has come or gone.
func (t *tally) recount() (changed bool) {
	now, err := t.count()
	if err != nil {
		t.failure = cmp.Or(t.failure, err)
		return false
	}
	changed = now != t.counted
	for ; t.counted < now; t.counted++ {
		t.effects = append(t.effects, "one more record")
	}
	for ; t.counted > now; t.counted-- {
		t.effects = append(t.effects, "one record fewer")
	}
	return changed
}

func (t *tally) count() (n int, err error) {
	search := t.subject.scenario.TestServer.Count
	if search == nil {
		return 0, nil
	}
	err = withinTimeout(t.ctx, func(ctx context.Context) error {
		for _, err := range t.server.client.Search(ctx, *search, t.scope) {
			if err != nil {
				return fmt.Errorf("the test server's count: %w", err)
			}
			n++
		}
		return nil
	})
	return n, err
}

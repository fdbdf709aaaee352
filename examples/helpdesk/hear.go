package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
)

// announcement is the detail of an event.
type announcement struct {
	Type      string `json:"type"`
	RequestID string `json:"request_id"`
	Tenant    string `json:"tenant"`
	ActorID   string `json:"actor_id"`
	RunID     string `json:"run_id"`
	Code      string `json:"code"`
}

type run struct {
	Status, Reason, Mode string
	Output               struct{ Reply string }
	Actions              []struct{ Status, Summary string }
	Held                 *struct{ Message string }
}

// hear writes the note for one event. It goes by the run as it is now, since events can come twice or out of order.
func hear(ctx context.Context, settings aws.Config, api string, event io.Reader, ticket io.Writer) error {
	var heard struct{ Detail announcement }
	if err := json.NewDecoder(event).Decode(&heard); err != nil {
		return fmt.Errorf("the event is not JSON: %w", err)
	}
	var r run
	switch a := heard.Detail; a.Type {
	case "":
		return errors.New(`the event has no "detail" with a "type"`)
	case "Run Finished", "Run Waiting", "Run Updated":
		if err := fetch(ctx, settings, api, a, &r); err != nil {
			return err
		}
	}
	_, err := io.WriteString(ticket, note(heard.Detail, r))
	return err
}

// note quotes all that others wrote, so that no reply can pass for an action.
func note(a announcement, r run) string {
	lines := []string{fmt.Sprintf("Message %q:", a.RequestID)}
	say := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	switch {
	case a.Type == "Request Refused":
		say("It was refused (%q), and made no run.", a.Code)
	case r.Status == "":
		return "" // A later release may announce more.
	case r.Mode == "shadow":
		say("The agent is in shadow mode, so it did nothing, and its reply is not for the customer.")
	case r.Held != nil:
		say("It is held, because %q.", r.Held.Message)
	case r.Status != "done":
		say("It is %s.", r.Status)
	case a.Type == "Run Updated":
		say("An action has changed since the agent replied. This is how it stands now:")
	case r.Reason != "final_answer":
		say("It ended with no reply (%s).", r.Reason)
	default:
		say("The agent replied: %q", r.Output.Reply)
	}
	// The reply is a model's, and can be wrong. These are the harness's own record.
	for _, action := range r.Actions {
		say("Action %s: %q", action.Status, action.Summary)
	}
	if r.Status == "done" && len(r.Actions) == 0 {
		say("No action was taken.")
	}
	return strings.Join(lines, "\n  ") + "\n"
}

// fetch reads a run as the caller whose it is.
func fetch(ctx context.Context, settings aws.Config, api string, a announcement, into *run) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimSuffix(api, "/")+"/v1/runs/"+url.PathEscape(a.RunID), nil)
	if err != nil {
		return err
	}
	caller, err := json.Marshal(actor{ID: a.ActorID, Tenant: a.Tenant, Roles: []string{}})
	if err != nil {
		return err
	}
	request.Header.Set("X-Interlock-Actor", ascii(string(caller)))
	credentials, err := settings.Credentials.Retrieve(ctx)
	if err != nil {
		return err
	}
	noBody := fmt.Sprintf("%x", sha256.Sum256(nil))
	if err := v4.NewSigner().SignHTTP(ctx, credentials, request, noBody, "execute-api", settings.Region, time.Now()); err != nil {
		return err
	}
	response, err := (&http.Client{Timeout: 30 * time.Second}).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		why, _ := io.ReadAll(io.LimitReader(response.Body, 1000)) // The status says enough without it.
		return fmt.Errorf("reading the run: %s %q", response.Status, why)
	}
	return json.NewDecoder(response.Body).Decode(into)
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

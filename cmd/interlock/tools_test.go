package main

import (
	"bytes"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"interlock/internal/domain/views"
	"interlock/internal/test/testkit"
	"interlock/shared/client/api"
)

func TestToolsWithNoCheckout(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	interlock(t, dir, []string{"tools", "list"}, 0, "undo_create_ticket", "irreversible")
	interlock(t, dir, []string{"tools", "show"}, 0, "MODEL TEXT", "ASSUMED", "the requester, an editor, author", "api.github.com", "payments.payment_id", "applies only what a dry run showed")
	interlock(t, dir, []string{"tools", "show", "tool-email", "--json"}, 0, `"model_text_fields"`)
	interlock(t, dir, []string{"tools", "show", "email"}, 1, `no tool or function "email"`)
	interlock(t, dir, []string{"tools", "generate"}, 1, "in a clone")
	interlock(t, dir, []string{"new", "tool", "mine"}, 1, "in a clone")
	interlock(t, dir, []string{"crashtest", "list_payments"}, 1, "a read has no effect")
}

func TestCaseworkAndItsEffects(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	find := func(pattern string, args []string, code int, fragments ...string) string {
		t.Helper()
		return string(regexp.MustCompile(pattern).Find(interlock(t, dir, args, code, fragments...)))
	}
	publish := []string{"run", "casework", "Publish version 1 of case-1001", "--key", "k"}
	interlock(t, dir, []string{"run", "casework", "hello"}, 0, "or: Publish version 1")
	interlock(t, dir, publish, 4, "always needs approval")
	interlock(t, dir, []string{"approvals", "approve", find(`apr_\w+`, []string{"approvals", "list"}, 0)}, 0)
	interlock(t, dir, publish, 0, "s3://packets/shop/case-1001/packets/1")
	interlock(t, dir, []string{"run", "casework", `send_email {"to":"client@example.com","reference":"r","subject":"PRIVATE","body":"PRIVATE"}`}, 0, "SUCCEEDED")
	interlock(t, dir, []string{"run", "casework", "Close tickets 2, 3 and 4"}, 0, `{"closed":[2,3]}`)
	interlock(t, dir, []string{"run", "casework", "Open a ticket about case-1001"}, 0, `"number":6`)

	opened := find(`eff_\w+`, []string{"effects", "list", "--tool", "create_ticket", "--since", "1h"}, 0)
	interlock(t, dir, []string{"effects", "list", "--until", "2020-01-01"}, 0, "no such effects")
	interlock(t, dir, []string{"effects", "list", "--since", "yesterday"}, 2, "an age such as 24h")
	interlock(t, dir, []string{"effects", "compensate", find(`eff_\w+`, []string{"effects", "list", "--tool", "send_email"}, 0), "--reason", "r"}, 1, "cannot be recalled")
	interlock(t, dir, []string{"effects", "resolve", opened, "happened"}, 1, "already settled")
	interlock(t, dir, []string{"approvals", "approve", find(`apr_\w+`, []string{"effects", "compensate", opened, "--reason", "Opened in error."}, 4)}, 0)
	interlock(t, dir, []string{"effects", "show", opened}, 0, ": undone")
	if counted := testkit.Decode[struct{ Effects []string }](t, testkit.Read(t, filepath.Join(dir, ".interlock", "sandbox-tickets.json"))).Effects; strings.Join(counted, ", ") !=
		"#2 is closed, #3 is closed, opened an issue, #6 is closed" {
		t.Errorf("the sandbox has %q", counted)
	}
	if listed := testkit.Decode[api.EffectPage](t, interlock(t, dir, []string{"effects", "list", "--json"}, 0)).Effects; len(listed) != 5 || listed[4].Undoes != opened {
		t.Errorf("the effects are %+v", listed)
	}

	exported, statuses := interlock(t, dir, []string{"audit"}, 0), ""
	for text := range bytes.Lines(exported) {
		line := testkit.Decode[views.AuditLine](t, text)
		statuses += line.Tool + " " + string(line.Status) + ", "
	}
	if statuses != "publish_case_packet SUCCEEDED, send_email SUCCEEDED, close_tickets PREVIEWED, close_tickets SUCCEEDED, create_ticket SUCCEEDED, undo_create_ticket SUCCEEDED, " ||
		regexp.MustCompile(`PRIVATE|client@|in error`).Match(exported) {
		t.Errorf("the audit is %s", exported)
	}
	interlock(t, dir, []string{"audit", "--actor", `{"id":"a","tenant":"shop"}`}, 5, "not_an_operator")
}

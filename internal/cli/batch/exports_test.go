package batch_test

import (
	"fmt"
	"strings"
	"testing"

	"interlock/internal/cli/batch"
)

func TestF44AnExportIsReadUnderItsOwnIDs(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ of, name, text, ids string }{
		{"Jira", "a.csv", "Summary,Issue key,Labels,Labels,Description\nCrash,APP-7,a,b,\"On\nsave\"\nSlow,APP-9,,,\n", "APP-7 APP-9"},
		{"Jira, all fields", "a.csv", "Summary,Issue key,Issue id,Parent id,Project key,Project description,Description,Comment,Comment,Parent summary\n" +
			"Crash,APP-7,10007,,APP,P,\"On\nsave\",c,d,\nSlow,APP-9,10009,10007,APP,P,,,,Crash\n", "APP-7 APP-9"},
		{"Jira, renamed", "a.csv", "Work type;Work item key;Work item id;Summary;Description\nBug;APP-7;1;Crash;\"On\nsave\"\nBug;APP-9;2;Slow;\n", "APP-7 APP-9"},
		{"Jira's API", "a.json", `{"total":2,"issues":[{"id":"1","key":"APP-7","fields":{"summary":"Crash","description":{"type":"doc","content":[
			{"type":"paragraph","content":[{"type":"text","text":"O"},{"type":"text","text":"n"}]},{"type":"paragraph","content":[{"type":"text","text":"save"}]}]}}},
			{"id":"2","key":"APP-9","fields":{"summary":"Slow","description":null}}]}`, "APP-7 APP-9"},
		{"GitLab", "a.csv", "Title,Description,Issue ID,URL,Epic ID,Epic Title\nCrash,\"On\nsave\",7,u,1,E\nSlow,\"\",9,u,1,E\n", "7 9"},
		{"GitLab's work items", "a.csv", "ID,IID,Title,Description,Parent ID,Parent IID\n501,7,Crash,\"On\nsave\",,\n502,9,Slow,,501,7\n", "7 9"},
		{"GitLab's project", "issues.ndjson", `{"iid":7,"title":"Crash","description":"On\nsave","author_id":1}` + "\n" + `{"iid":9,"title":"Slow"}`, "7 9"},
		{"GitLab's API, in pages", "a.json", `[{"id":501,"iid":7,"title":"Crash","description":"On\nsave"}][{"id":502,"iid":9,"title":"Slow","description":null}]`, "7 9"},
		{"Zendesk", "a.json", `{"id":7,"external_id":"x","subject":"Crash","raw_subject":"Crash","description":"On\nsave","fields":[]}` + "\n" +
			`{"id":9,"subject":"Slow","description":"Slow","comments":[{"id":1}]}`, "7 9"},
		{"Zendesk's API", "a.json", `{"tickets":[{"id":7,"subject":"Crash","description":"On\nsave"},{"id":9,"subject":null,"description":"Slow"}],"next_page":null}`, "7 9"},
		{"Freshdesk", "a.csv", "\"Ticket ID\",\"Subject\",\"Description\",\"Contact ID\"\n\"7\",\"Crash\",\"On\nsave\",\"c\"\n\"9\",\"Slow\",\"\",\"c\"\n", "7 9"},
		{"Freshdesk's API", "a.json", `[{"id":7,"subject":"Crash","description":"<div>On<br>save</div>","description_text":"On\nsave"},{"id":9,"subject":"Slow"}]`, "7 9"},
		{"Freshdesk's account", "a.json", `[{"helpdesk_ticket":{"id":501,"display_id":7,"subject":"Crash","description":"On\nsave"}},
			{"helpdesk_ticket":{"id":502,"display_id":9,"subject":"Slow"}}]`, "7 9"},
	} {
		items, _, err := batch.Read(c.name, c.text, batch.Options{})
		if err != nil || len(items) != 2 || items[0].ID+" "+items[1].ID != c.ids || items[0].Text != "Crash\n\nOn\nsave" || items[1].Text != "Slow" {
			t.Errorf("%s gave %q, %v", c.of, fmt.Sprint(items), err)
		}
	}
}

func TestF44NothingIsGuessedInSilence(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"Summation column,Id,Requester id,Subject\n1,7,5,Slow\n":  `[{7 2 Slow}]`,
		"Ticket ID,Issue key,Summary\n7,APP-7,Slow\n":             `["Ticket ID" "Issue key"] could each be the ID; name one with --id-field`,
		"Id,Ticket ID,Subject\n1,7,Slow\n":                        `The IDs are from "Id", not ["Ticket ID"]; --id-field names another.`,
		"Reference,Subject\nR7,Slow\n":                            "numbered from 1; name their IDs with --id-field",
		"Issue key,Summary\nAPP-7,Slow\n,Crash\n":                 `There is no "Issue key" on lines [3]`,
		"Issue ID,URL,Title\n7,a,Slow\n7,b,Crash\n":               `3: the ID "7" is also that of line 2; name another field with --id-field`,
		"Id,Id,Subject\n7,8,Slow\n":                               `2: the field "Id" is there twice`,
		"Id,Description,Body\n7,Slow,Crash\n":                     "name the text with --field",
		"Id,Description,Description\n7,Slow,Crash\n":              "--field",
		"Bugs of May,,\nReport\n\nId,Subject,Status\n7,Slow,Open": "Leaving out what is above line 4",
	} {
		items, notes, err := batch.Read("a.csv", text, batch.Options{})
		if got := fmt.Sprint(items, notes, err); !strings.Contains(got, want) {
			t.Errorf("%q gave %s; want %s", text, got, want)
		}
	}
}

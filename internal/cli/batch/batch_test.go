package batch_test

import (
	"fmt"
	"strings"
	"testing"

	"interlock/internal/cli/batch"
)

func TestAFileIsReadAsPeopleSaveIt(t *testing.T) {
	t.Parallel()
	const two = `1="It fails, always" 2="Second\nline"`
	for _, c := range []struct {
		name, text, want string
		options          batch.Options
	}{
		{name: "a.txt", text: "---\nIt fails, always\n\n ----- \n\nSecond\nline\n---\n", want: two},
		{name: "a.txt", text: "\nIt fails, always\n\n\nSecond\nline", options: batch.Options{Split: "paragraphs"}, want: two},
		{name: "a", text: "One\n\nTwo\n", options: batch.Options{Split: "lines"}, want: `1="One" 2="Two"`},
		{name: "a.md", text: "One\n---\nTwo\n", options: batch.Options{Split: "none"}, want: `1="One\n---\nTwo"`},
		{name: "a.txt", text: "Only one\n", want: `1="Only one"`},
		{name: "a.JSONL", text: "\"It fails, always\"\n\n {\"Text\": \"Second\\nline\"}\n", want: two},
		{name: "a.json", text: "[\n\"It fails, always\",\n{\"id\": null, \"report\": \"Second\\nline\"}\n]\n",
			want: two + ` There is no "id" on lines [2 3], so those requests go by their position.`},
		{name: "a.json", text: "\"It fails, always\"\n[\"Second\\nline\"]", want: two},
		{name: "a.csv", text: "sep=|\nid|text\n1|A 5\" screen\n2|\"Two\"|\n", want: `1="A 5\" screen" 2="Two"`},
		{name: "a.csv", text: "Ref,Note,Note\nR,One,Two\n", options: batch.Options{Fields: []string{"note"}, IDField: "ref"}, want: `R="One\n\nTwo"`},
		{name: "a.csv", text: "Report\n\"It fails, always\"\n\n\"Second\nline\"\n", want: two},
		{name: "a.csv", text: ";\n ID ;Description;\n007;It fails, always;\n;;\nB;;\n", want: `007="It fails, always" B=""`},
		{name: "a.tsv", text: "Report ID\ttext\tuser\n9\tOne\tu\n", want: `9="One" The text is from ["text"], leaving out the fields ["user"]; name all that you want with --field.`},
		{name: "a.csv", text: "title, Full Story\nOne, \"Two\"\n", options: batch.Options{Fields: []string{"Title", "full_story"}}, want: `1="One\n\nTwo"`},

		{name: "a.txt", text: "One\nTwo\n", want: "a.txt:1: there is no telling where one request ends"},
		{name: "a.txt", text: "\n", want: "a.txt:1: there is nothing in it"},
		{name: "a.jsonl", text: "\"One\"\n{\"text\": \n", want: "a.jsonl:2: malformed JSON"},
		{name: "a.jsonl", text: `{"text": "One", "body": "Two"}`, want: "a.jsonl:1: exactly one of the fields"},
		{name: "a.jsonl", text: `{"text": "One", "Text": "Two"}`, want: "a.jsonl:1: the field"},
		{name: "a.jsonl", text: "{\"id\": 1, \"text\": \"One\"}\n{\"id\": \"1\", \"text\": \"Two\"}", want: `a.jsonl:2: the ID "1" is also that of line 1`},
		{name: "a.json", text: "[\"One\",\n\"Two\"", want: "a.json:2: "},
		{name: "a.json", text: "{\"issues\": [\n\"One\",\n2]}", want: "a.json:3: a request must be"},
		{name: "a.csv", text: "It fails\nSo does this\n", want: "a.csv:1: the first row must name the columns"},
		{name: "a.csv", text: "id,text\n1,A 5\" screen\n2,\"One\n3,Two\n", want: "a.csv:4: extraneous or missing"},
		{name: "a.csv", text: "text\nIt fails, always\n", want: "a.csv:2: it has 2 fields"},
		{name: "a.csv", text: "id,text\n1,\"One\n2,Two\n", want: "a.csv:3: extraneous or missing"},
	} {
		items, notes, err := batch.Read(c.name, c.text, c.options)
		var parts []string
		for _, item := range items {
			parts = append(parts, fmt.Sprintf("%s=%q", item.ID, item.Text))
		}
		if got := strings.Join(append(parts, notes...), " "); got != c.want && (err == nil || !strings.HasPrefix(err.Error(), c.want)) {
			t.Errorf("%q gave %s, %v; want %s", c.text, got, err, c.want)
		}
	}
}

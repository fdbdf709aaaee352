package bedrock_test

import (
	"fmt"
	"strings"
	"testing"

	"interlock/internal/aws/bedrock"
	"interlock/internal/domain/model"
	"interlock/internal/test/converse"
	"interlock/internal/test/testkit"
)

func sentToNova(t *testing.T, schema string) string {
	server, request := converse.Start(t), hello("us.amazon.nova-pro-v1:0")
	request.Tools = []model.Tool{{Name: "t", Description: "T.", InputSchema: []byte(schema)}}
	if _, failure := bedrock.New(testkit.AWS(server.URL)).Converse(t.Context(), request); failure != nil {
		t.Fatal(failure.Error)
	}
	return string(server.Last().ToolConfig)
}

func TestNovaIsSentASchemaWithItsDefinitionsWrittenOut(t *testing.T) {
	t.Parallel()
	const schema = `{"title":"T","type":"object","definitions":{"a/b":{"type":"integer","maximum":9007199254740993,"description":"Theirs"}},"properties":{
		"why":{"description":"Mine","$ref":"#/definitions/a~1b"},"definitions":{"anyOf":[{"$ref":"#"},true]},"again":{"$ref":"#/properties/definitions/anyOf/0"}}}`
	const want = `{"type":"object","properties":{"why":{"description":"Mine","type":"integer","maximum":9007199254740993},` +
		`"definitions":{"anyOf":[{"type":"object"},true]},"again":{"type":"object"}}}`
	if got := sentToNova(t, schema); !strings.Contains(got, want) {
		t.Errorf("got %s", got)
	}
}

func TestASchemaThatDoublesAtEachLevelStaysSmall(t *testing.T) {
	t.Parallel()
	definitions := `"d40":{"type":"string"}`
	for i := range 40 {
		definitions += fmt.Sprintf(`,"d%d":{"anyOf":[{"$ref":"#/$defs/d%d"},{"$ref":"#/$defs/d%[2]d"}]}`, i, i+1)
	}
	if got := sentToNova(t, `{"type":"object","properties":{"a":{"$ref":"#/$defs/d0"}},"$defs":{`+definitions+`}}`); len(got) > 100<<10 {
		t.Errorf("the schema grew to %d bytes", len(got))
	}
}

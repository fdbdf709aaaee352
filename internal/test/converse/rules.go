package converse

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"interlock/internal/base/digest"
)

var identifier = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

// check returns the first of Converse's rules that a request breaks.
func check(r Request) error {
	if len(r.Messages)%2 == 0 {
		return errors.New("the messages must start and end with the user")
	}
	if r.InferenceConfig.MaxTokens == 0 {
		return errors.New("without maxTokens, the call reserves the model's maximum")
	}
	if err := cmp.Or(checkControls(r), checkFiles(r)); err != nil {
		return err
	}
	c := checker{request: r, ids: map[string]bool{}, points: len(r.System) - len(content(r.System))}
	for i, message := range r.Messages {
		if err := c.message(i, message); err != nil {
			return fmt.Errorf("messages.%d: %w", i, err)
		}
	}
	switch {
	case c.points > 4:
		return errors.New("there are more than 4 cache points")
	case len(c.ids) > 0 && !bytes.Contains(r.ToolConfig, []byte("toolSpec")):
		return errors.New("tool blocks need toolConfig")
	default:
		return checkFamily(r)
	}
}

func checkControls(r Request) error {
	config := r.tools()
	for _, tool := range config.Tools {
		if root := tool.ToolSpec.InputSchema.JSON; string(root["type"]) != `"object"` || len(root["oneOf"])+len(root["anyOf"])+len(root["allOf"]) > 0 {
			return errors.New("a tool's schema must be an object, with no union at its root")
		}
	}
	if strings.HasSuffix(r.Model, "-5-5") && (config.ToolChoice != nil || r.InferenceConfig.Temperature != nil) {
		return errors.New("this model takes no forced tool choice and no temperature")
	}
	return nil
}

type checker struct {
	request    Request
	ids        map[string]bool
	unanswered []string
	points     int
}

func (c *checker) message(index int, message Message) error {
	if message.Role != [2]string{"user", "assistant"}[index%2] {
		return errors.New("roles must alternate")
	}
	blocks := content(message.Content)
	c.points += len(message.Content) - len(blocks)
	if len(blocks) == 0 {
		return errors.New("the message is empty")
	}
	var answered []string
	for _, block := range blocks {
		if block.ToolResult != nil {
			answered = append(answered, block.ToolResult.ID)
		}
	}
	slices.Sort(answered)
	slices.Sort(c.unanswered)
	if !slices.Equal(answered, c.unanswered) {
		return fmt.Errorf("the results %q do not match the calls %q", answered, c.unanswered)
	}
	c.unanswered = nil
	if len(answered) > 0 && len(answered) < len(blocks) {
		return errors.New("tool results are mixed with other content")
	}
	for i, block := range message.Content {
		if block.CachePoint != nil && (i == 0 || message.Content[i-1].Reasoning != nil) {
			return errors.New("a cache point comes first or follows reasoning")
		}
		if err := c.block(index, block); err != nil {
			return err
		}
	}
	return nil
}

func (c *checker) block(index int, block Block) error {
	switch use, result := block.ToolUse, block.ToolResult; {
	case block.Text != nil && strings.TrimSpace(*block.Text) == "":
		return errors.New("a text block is blank")
	case result != nil && len(result.Content) == 0:
		return errors.New("a tool result is empty")
	case result != nil:
		return c.block(index, result.Content[0])
	case block.Reasoning != nil && block.Reasoning.Signed != nil:
		if signed := block.Reasoning.Signed; signed.Signature != sign(c.request, index, signed.Text) {
			return errors.New("the reasoning signature does not match what came before it")
		}
	case use == nil:
	case !identifier.MatchString(use.ID) || !identifier.MatchString(use.Name) || c.ids[use.ID]:
		return fmt.Errorf("the call %q to %q is ill-formed or repeats an ID", use.ID, use.Name)
	case !bytes.HasPrefix(use.Input, []byte("{")):
		return errors.New("a call's input is not an object")
	default:
		c.ids[use.ID], c.unanswered = true, append(c.unanswered, use.ID)
	}
	return nil
}

// content leaves out cache points.
func content(blocks []Block) []Block {
	return slices.DeleteFunc(slices.Clone(blocks), func(b Block) bool { return b.CachePoint != nil })
}

// sign binds reasoning to the model, system prompt, tools and the first n messages.
func sign(r Request, n int, text string) string {
	if !signs(r.Model) {
		return ""
	}
	prefix := []any{content(r.System), r.ToolConfig}
	for _, message := range r.Messages[:n] {
		prefix = append(prefix, content(message.Content))
	}
	// Through a plain value, so that the order of keys does not matter.
	var plain any
	encoded, _ := json.Marshal(prefix)
	_ = json.Unmarshal(encoded, &plain)
	return digest.Of(r.Model, fmt.Sprint(plain), text)
}

package scaffold

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/goccy/go-yaml/parser"
)

// toolArn is a line of the list of functions that turn may invoke.
var toolArn = regexp.MustCompile(`(?m)^( +- !GetAtt )Tool\w+Function\.Arn\n`)

// intrinsic is a tag such as !Ref, which the parser cannot take inside braces.
var intrinsic = regexp.MustCompile(`![A-Z]\w+`)

// extend adds a tool to template.yaml as text, so that the rest stays as its owner wrote it, line endings included.
func extend(original string, n toolNames) (string, error) {
	stack := strings.TrimRight(strings.ReplaceAll(original, "\r\n", "\n"), "\n") + "\n"
	invokable := toolArn.FindAllStringSubmatchIndex(stack, -1)
	if len(invokable) == 0 {
		return "", errors.New(`template.yaml has no line such as "- !GetAtt ToolRefundFunction.Arn", so there is nowhere to let turn invoke the tool`)
	}
	last := invokable[len(invokable)-1]
	stack = stack[:last[1]] + stack[last[2]:last[3]] + "Tool" + n.Logical + "Function.Arn\n" + stack[last[1]:]

	for _, section := range []string{"Parameters", "Resources"} {
		addition, err := render(strings.ToLower(section)+".yaml", n)
		if err != nil {
			return "", err
		}
		// A section ends with its last indented line.
		found := regexp.MustCompile(`(?m)^` + section + `:.*\n(?:(?:[ \t]*(?:#.*)?\n)*  .*\S.*\n)+`).FindStringIndex(stack)
		if found == nil {
			return "", fmt.Errorf("template.yaml has no %s section", section)
		}
		stack = stack[:found[1]] + addition + stack[found[1]:]
	}
	if _, err := parser.ParseBytes([]byte(intrinsic.ReplaceAllString(strings.TrimPrefix(stack, "\ufeff"), "")), 0); err != nil {
		return "", fmt.Errorf("template.yaml cannot take %s: %w", n.Function, err)
	}
	if strings.Contains(original, "\r\n") {
		stack = strings.ReplaceAll(stack, "\n", "\r\n")
	}
	return stack, nil
}

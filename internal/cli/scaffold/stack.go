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

// checkedLedger is a line of the list of ledgers whose forerunners a deploy looks for.
var checkedLedger = regexp.MustCompile(`(?m)^( +)\w+LedgerTable: !Ref \w+LedgerTable\n`)

// intrinsic is a tag such as !Ref, which the parser cannot take inside braces.
var intrinsic = regexp.MustCompile(`![A-Z]\w+`)

// extend adds a tool to template.yaml as text, so that the rest stays as its owner wrote it, line endings included.
func extend(original string, n toolNames) (string, error) {
	stack := strings.TrimRight(strings.ReplaceAll(original, "\r\n", "\n"), "\n") + "\n"
	stack, invokable := appendLine(stack, toolArn, "Tool"+n.Logical+"Function.Arn")
	if !invokable {
		return "", errors.New(`template.yaml has no line such as "- !GetAtt ToolRefundFunction.Arn", so there is nowhere to let turn invoke the tool`)
	}
	stack, checked := appendLine(stack, checkedLedger, fmt.Sprintf("%[1]sLedgerTable: !Ref %[1]sLedgerTable", n.Logical))
	if !checked {
		return "", errors.New(`template.yaml has no line such as "RefundLedgerTable: !Ref RefundLedgerTable", so there is nowhere to add the tool's ledger to LedgerCheck`)
	}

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

// appendLine adds to a list after its last item. The new line starts as that one does, by the pattern's group.
func appendLine(stack string, item *regexp.Regexp, rest string) (extended string, found bool) {
	items := item.FindAllStringSubmatchIndex(stack, -1)
	if len(items) == 0 {
		return stack, false
	}
	last := items[len(items)-1]
	return stack[:last[1]] + stack[last[2]:last[3]] + rest + "\n" + stack[last[1]:], true
}

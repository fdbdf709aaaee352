package model

import (
	"regexp"
	"slices"
	"strings"

	"interlock/internal/base/pattern"
)

const (
	toolName     = `(?:functions?\.|tools?\.|default_api\.)?([\w-]+)`
	nameKey      = `["'](?:name|tool|tool_?name|function|function_name|action|recipient_name)["']\s*:\s*["']` + toolName + `["']`
	argumentsKey = `["'](?:arguments|parameters|params|args|input|tool_input|action_input)["']\s*:\s*`
)

var (
	// callMarkup is how each family's template marks a call.
	callMarkup = pattern.Lazy(`(?i)\[/?tool_(?:calls?|request)\]|\[args\]\s*\{|<\|python_(?:tag|start)\|>|<_*function\s*(?:=|name=)|` +
		`</?(?:\w+:)?(?:tool_?calls?|tool_use|tool_code|function_?calls?)(?:\s+\w+=[^<>]*)?>|<(?:\w+:)?invoke(?:\s+name=|>)|` +
		`<\|channel\|>|\bto=functions\.|<\s*[|｜]\s*(?:tool[▁_ ]call|dsml|start_action)|\bfunctools\[`)

	// callObject is JSON with a name and arguments, in either order. It need not be whole.
	callObject = pattern.Lazy(nameKey + `\s*,\s*` + argumentsKey + `["']?\{|` + argumentsKey + `\{[^{}]*\}\s*,\s*` + nameKey)

	// member is an everyday key in an object that is one field of a larger one, as in a report of what was done.
	member  = pattern.Lazy(`["'](\w+)["']\s*:\s*\{[^{}]*?["'](?:name|action)["']`)
	callKey = pattern.Lazy(`(?i)function|tool|call|invo[ck]|action|command|request|next`)

	// namedCalls are the other ways to write a call. They are apart because their matches overlap.
	namedCalls = []func() *regexp.Regexp{
		pattern.Lazy(nameKey),
		pattern.Lazy(`\{\s*["']` + toolName + `["']\s*:\s*\{`),
		pattern.Lazy(toolName + `(?m)\(\s*(?:\w+\s*[=:]|[{"']|\)[\s\x60\]);.]*$)`),
		pattern.Lazy(toolName + `(?:\[ARGS\]|>|:)?\s*(?:\x60{3}\w*\s*)?\{\s*(?:["']|\})`),
		pattern.Lazy(`<` + toolName + `(?:\s+\w+=["']|>\s*<|\s*/>)`),
		pattern.Lazy(`(?:<_*function=|name=["']|<tool_name>|<tool_call>\s*|to=)` + toolName),
		pattern.Lazy(`(?m)^\s*(?:Action|Tool|Function):\s*` + toolName + `\s+(?:Action Input|Input|Arguments|Parameters):`),
	}
)

// WritesCall reports whether a text holds a call that the model wrote out, and so did not make.
// Markup in code is only an example, unless it names one of the tools.
func WritesCall(text string, tools []Tool) bool {
	prose := withoutCode(text)
	if strings.Trim(prose, "` \t\r\n") == "" { // Code with no word about it is no example.
		prose = text
	}
	if callMarkup().MatchString(prose) || (len(tools) > 0 && callObject().MatchString(prose)) {
		return true
	}
	// Few answers name a tool, and the rest need no more search.
	lower := strings.ToLower(text)
	named := slices.DeleteFunc(slices.Clone(tools), func(t Tool) bool { return !strings.Contains(lower, strings.ToLower(t.Name)) })
	if len(named) == 0 {
		return false
	}
	rest := withoutReports(text, named)
	return IsCallObject(text, named) || slices.ContainsFunc(namedCalls, func(form func() *regexp.Regexp) bool { return names(form(), rest, named) })
}

func withoutReports(text string, tools []Tool) string {
	return member().ReplaceAllStringFunc(text, func(match string) string {
		if key := member().FindStringSubmatch(match)[1]; callKey().MatchString(key) || isTool(key, tools) {
			return match
		}
		return strings.TrimRight(match, `"'`) // It is a key no longer.
	})
}

// IsCallObject reports whether JSON gives one of the tools a name and arguments, as a call does.
func IsCallObject(text string, tools []Tool) bool { return names(callObject(), text, tools) }

func names(form *regexp.Regexp, text string, tools []Tool) bool {
	return slices.ContainsFunc(form.FindAllStringSubmatch(text, -1), func(match []string) bool {
		return isTool(strings.Join(match[1:], ""), tools)
	})
}

func isTool(name string, tools []Tool) bool {
	return slices.ContainsFunc(tools, func(t Tool) bool { return strings.EqualFold(t.Name, name) })
}

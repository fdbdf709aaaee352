package exposure

import (
	"maps"
	"regexp"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"interlock/internal/base/identifier"
	"interlock/internal/base/pattern"
	"interlock/shared/contract"
)

// A contract does not say which argument is a recipient, or an amount that no ceiling counts. These go by its name, in snake case.
var (
	linkName      = pattern.Lazy(`(^|_)(url|uri|link|href|webhook|endpoint|host|domain|website)s?$`)
	recipientName = pattern.Lazy(`^(to|to_.*)$|(^|_)(cc|bcc|recipient|receiver|payee|beneficiary|destination|account|iban|wallet|email|address|phone|channel|` +
		`user|username|customer|assignee|participant|attendee|member)(e?s)?(_(id|name|number)s?)?$`)
	amountName = pattern.Lazy(`(^|_)(amount|price|total|sum|cents|minor|points|credits?|quantity)($|_)`)
)

// Recipients names the arguments that say where a call goes or what it acts on. A read has only its links, by which it can carry data away.
func Recipients(tool contract.Contract) []string {
	return argumentsOf(tool, func(name string, schema *jsonschema.Schema) bool {
		isLink := linkName().MatchString(identifier.Snake(name)) || slices.Contains([]string{"uri", "url", "iri"}, schema.Format) || onlyAdmits(schema, "https://a.example.com/b")
		if !tool.Writes() || isLink {
			return isLink && contract.KindOf(schema) == "string"
		}
		return recipientName().MatchString(identifier.Snake(name)) || schema.Format == "email" || onlyAdmits(schema, "a@example.com") ||
			(name == tool.Effect.ResourceField && Material(tool))
	})
}

// Amounts names the numbers that say how much a write moves.
func Amounts(tool contract.Contract) []string {
	return argumentsOf(tool, func(name string, schema *jsonschema.Schema) bool {
		isNumber := contract.KindOf(schema) == "integer" || contract.KindOf(schema) == "number"
		single := schema == tool.Input.Document().Properties[name]
		return tool.Writes() && isNumber && single && (name == tool.Effect.AmountField || amountName().MatchString(identifier.Snake(name)))
	})
}

// Material reports whether a write moves money, or cannot simply be undone.
func Material(tool contract.Contract) bool {
	return tool.Writes() && (tool.Risk != contract.Reversible || tool.Effect.CurrencyField != "")
}

// argumentsOf leaves out those that offer only a few choices. A list is judged by its members.
func argumentsOf(tool contract.Contract, wanted func(name string, schema *jsonschema.Schema) bool) (names []string) {
	arguments := tool.Input.Document().Properties
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		schema := arguments[name]
		for schema.Items != nil {
			schema = schema.Items
		}
		if schema.Enum == nil && schema.Const == nil && contract.KindOf(schema) != "boolean" && wanted(name, schema) {
			names = append(names, name)
		}
	}
	return names
}

// onlyAdmits reports whether a pattern takes a sample, and not a plain word.
func onlyAdmits(schema *jsonschema.Schema, sample string) bool {
	compiled, err := regexp.Compile(schema.Pattern)
	return err == nil && compiled.MatchString(sample) && !compiled.MatchString("word")
}

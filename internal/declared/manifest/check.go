package manifest

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"interlock/internal/base/config"
	"interlock/internal/base/redact"
	"interlock/internal/declared/shape"
	"interlock/internal/declared/template"
	"interlock/shared/contract"
)

// checker completes a declaration, and reports what the contract's own checks cannot see, or could give no line for.
type checker struct {
	*Tool
	doc *config.Document
}

func (c checker) require(holds bool, at []string, format string, args ...any) bool {
	if !holds {
		c.doc.Report(at, format, args...)
	}
	return holds
}

func (c checker) all() {
	c.require(strings.TrimSpace(c.Purpose) != "", []string{"purpose"}, "purpose is missing. It is what the model is told of the tool.")
	if !c.answered() {
		return
	}
	c.server()
	c.input()
	c.facts()
	c.tenants()
	c.OutputShape = c.shape([]string{"output"}, c.Output)
	c.placeArguments()
	if c.Risk == contract.Read {
		c.require(reflect.ValueOf(c.Write).IsZero() && c.Call.Pending == nil, []string{"risk"}, "a read has none of a write's keys, such as same_call, idempotency_key and look_up")
		c.request([]string{"call"}, c.Call.Request, readRoots()...)
		c.refs([]string{"output"}, template.Refs(c.Output.JSON), readRoots()...)
	} else {
		c.write()
	}
	c.refs([]string{"call", "failed"}, append(c.Call.Failed.Refs(), c.Call.Pending.Refs()...))
	c.require(c.Call.Refusals == nil || c.Call.MCP != "", []string{"call", "refusals"}, "refusals are for an MCP tool, since an HTTP status says for itself")
	for _, pattern := range c.Call.Refusals {
		c.pattern([]string{"call", "refusals"}, pattern)
	}
	c.refs([]string{"preview"}, sure(template.Refs(c.Preview)), template.Input, "caller", "facts")
	c.require(c.Tenancy != contract.ByCaller || names(c.Call.Refs(), "$caller.tenant"), []string{"tenants"}, "tenants is caller, so the call must send $caller.tenant")
}

func readRoots() []string { return []string{template.Input, "caller"} }

// answered reports whether each question that applies has an answer.
func (c checker) answered() (all bool) {
	risks := []contract.Risk{contract.Read, contract.Reversible, contract.Material, contract.Irreversible}
	given := map[string]bool{
		"risk": slices.Contains(risks, c.Risk), "tenants": c.Tenants.JSON != nil, "same_call": len(c.SameCall) > 0,
		"facts": c.Facts.Given, "idempotency_key": c.Key.Given, "look_up": c.LookUp.Given,
	}
	all = true
	for _, q := range Questions() {
		excused := q.OfWrites && (c.Risk == contract.Read || !given["risk"])
		all = c.require(given[q.Key] || excused, []string{q.Key}, "%s needs an answer. %s", q.Key, q.Ask) && all
	}
	return all
}

func (c checker) shape(at []string, sketch config.Value) shape.Shape {
	parsed, err := shape.Parse(sketch.JSON)
	if err != nil {
		c.doc.Report(at, "%v", err)
		parsed, _ = shape.Parse(nil)
	}
	return parsed
}

func (c checker) facts() {
	c.FactsShape, _ = shape.Parse(map[string]any{})
	if facts := c.Facts.Value; facts != nil {
		at := []string{"facts", "fields"}
		if _, isObject := facts.Fields.JSON.(map[string]any); c.require(isObject, at, "facts needs fields, such as {customer_id: string}") {
			c.FactsShape = c.shape(at, facts.Fields)
		}
		c.request([]string{"facts"}, facts.Request, readRoots()...)
		c.refs(at, template.Refs(facts.Fields.JSON)) // A fact comes from the server, and never from the call.
	}
}

func (c checker) tenants() {
	at := []string{"tenants"}
	list, _ := c.Tenants.JSON.([]any)
	switch refs := template.Refs(c.Tenants.JSON); {
	case c.Tenants.JSON == "caller":
		c.Tenancy = contract.ByCaller
	case len(list) > 0 && len(refs) == 0:
		c.Tenancy = contract.ByList
		for _, tenant := range list {
			c.TenantList = append(c.TenantList, template.String(tenant))
		}
	case list == nil && len(refs) == 1 && refs[0].Whole:
		c.Tenancy = contract.ByResource
		c.refs(at, refs, "facts")
	default:
		c.doc.Report(at, "tenants must be a list such as [shop], a fact such as $facts.tenant, or the word caller")
	}
}

// placeArguments adds to the call each argument that it does not name.
func (c checker) placeArguments() {
	for _, name := range c.Call.Omit {
		c.require(c.InputSchema.Properties[name] != nil, []string{"call", "omit"}, "%.80q is no argument", name)
	}
	named := c.Call.Refs()
	for _, name := range slices.Sorted(maps.Keys(c.InputSchema.Properties)) {
		isNamed := slices.ContainsFunc(named, func(r template.Ref) bool {
			return r.Path[0] == template.Input && (len(r.Path) == 1 || r.Path[1] == name)
		})
		if !isNamed && !slices.Contains(c.Call.Omit, name) {
			c.require(put(&c.Call.payload().JSON, []string{name}, template.To(template.Input, name)), []string{"input", name},
				"the call has no place for %s; name it there as %s, or list it under omit", name, template.To(template.Input, name))
		}
	}
}

func (c checker) write() {
	c.sameCall()
	c.placeKey()
	roots := append(readRoots(), "key", "facts")
	c.request([]string{"call"}, c.Call.Request, roots...)
	c.refs([]string{"output"}, template.Refs(c.Output.JSON), roots...)
	refs := append(c.Call.Refs(), template.Refs(c.Output.JSON)...)
	sendsKey := names(c.Call.Refs(), "$key")
	c.require(sendsKey || c.Key.Value == nil, []string{"idempotency_key"}, "idempotency_key needs a header, a query or a field, unless the call names $key")
	if lookUp := c.LookUp.Value; lookUp != nil {
		sought := c.search([]string{"look_up"}, lookUp.Search, roots...)
		c.require(sendsKey || !names(sought, "$key"), []string{"look_up"}, "the look-up goes by $key, which the call does not send")
		refs = append(refs, sought...)
	}
	for _, ref := range refs {
		if ref.Path[0] == "facts" && len(ref.Path) > 1 && !slices.Contains(c.Pinned, ref.Path[1]) {
			c.Pinned = append(c.Pinned, ref.Path[1])
			c.require(c.Facts.Value == nil || !slices.Contains(c.Facts.Value.Immaterial, ref.Path[1]), []string{"facts", "immaterial"}, "%s is used by the call, so it is material", ref)
		}
	}
	for path := range c.Call.Pending {
		field, _ := schemaAt(c.OutputShape.Schema(false), redact.Steps(path))
		c.require(field != nil && c.LookUp.Value != nil, []string{"call", "pending"}, "pending needs a look-up, and %s in the output", path)
	}
	if c.Undo != nil {
		roots := []string{template.Input, "key", "output"} // Its caller is an operator, and not the one that a request would mean.
		c.request([]string{"undo"}, c.Undo.Request, roots...)
		c.refs([]string{"undo", "failed"}, c.Undo.Failed.Refs())
		c.require(!c.SetsState, []string{"undo"}, "a write that sets state is undone by setting it again, and has no undo")
		if c.Undo.LookUp != nil {
			c.search([]string{"undo", "look_up"}, *c.Undo.LookUp, roots...)
		}
	}
}

func (c checker) sameCall() {
	at := []string{"same_call"}
	for i, name := range c.SameCall {
		schema, always := schemaAt(c.InputSchema, []string{name})
		isText := slices.ContainsFunc(c.ModelText, func(path string) bool { return redact.Steps(path)[0] == name })
		switch {
		case schema == nil:
			c.doc.Report(at, "%.80q is no argument", name)
		case !always:
			c.doc.Report(at, "%s is optional, so the same action could be spelt in two ways; make it required, or give it a default", name)
		case isText:
			c.doc.Report(at, "%s holds the model's own words, which differ when a call is planned again; leave it out, or give it a pattern", name)
		case i == 0 && contract.KindOf(schema) == "array":
			c.doc.Report(at, "%s is a list, and a declared tool acts on one record; take that record's fields as arguments, and make the list in the call", name)
		}
	}
}

func (c checker) placeKey() {
	key := c.Key.Value
	if key == nil {
		return
	}
	place := func(name string, into *config.Value, path []string) {
		c.require(len(path) == 0 || path[0] == "" || put(&into.JSON, path, "$key"), []string{"idempotency_key", name}, "the call already sends something there")
	}
	place("header", &c.Call.Headers, []string{key.Header})
	place("query", &c.Call.Query, []string{key.Query})
	place("field", c.Call.payload(), redact.Steps(key.Field))
}

func names(refs []template.Ref, wanted string) bool {
	return slices.ContainsFunc(refs, func(r template.Ref) bool { return r.String() == wanted })
}

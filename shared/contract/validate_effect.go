package contract

import "slices"

func (r *review) key() {
	e := r.Effect
	r.require(r.Prepares && len(e.KeyFields) > 0 && e.WindowMS > 0, "a write must prepare, and needs key fields and a dedupe window")
	oneOf(r, "the key's scope", e.Scope, PerTenant, PerCaller)
	for _, field := range e.KeyFields {
		r.require(r.Input.Document().Properties[field] != nil, "the key field %q is not in its input", field)
		r.require(!within(r.ModelText, field) && field != PreviewField, "%q cannot be a key field: a call that is planned again would differ in it", field)
	}
	r.require(slices.Contains(e.KeyFields, e.ResourceField), "its resource field must be one of its key fields")
	r.require(r.Data.RetentionMS >= e.WindowMS, "its retention cannot be shorter than its dedupe window")
}

func (r *review) amount() {
	e, input := r.Effect, r.Input.Document()
	r.require(e.AmountField == "" || r.requires(e.AmountField, "integer") || r.requires(e.AmountField, "array"),
		"the amount field %q must be a required whole number or list", e.AmountField)
	r.require(e.CurrencyField == "" || (r.requires(e.CurrencyField, "string") && r.requires(e.AmountField, "integer")),
		"the currency field %q must be a required string, and its amount a whole number", e.CurrencyField)
	r.require(e.Bulk || (KindOf(input.Properties[e.AmountField]) != "array" && KindOf(input.Properties[e.ResourceField]) != "array"),
		"it acts on a list of records, so it must be declared bulk")
	dryRun := KindOf(input.Properties[PreviewField]) == "string" && !slices.Contains(input.Required, PreviewField)
	r.require(e.Bulk == dryRun, "a bulk tool, and no other, needs a dry run: the optional argument %q", PreviewField)
}

func (r *review) recovery() {
	e := r.Effect
	r.stated(map[string]string{"a note on how an attempt is looked up": e.LookUp, "a note on how it is undone": e.Undo.Note})
	r.require(e.SettleMS >= 0 && e.DownstreamKeyMS >= 0, "its settle time and its downstream key's life cannot be negative")
	r.require(e.Reconciles || (e.SettleMS == 0 && !e.CanFailLater), "a settle time, or an effect that can fail later, needs Reconcile")
	oneOf(r, "how it verifies", e.Verifies, "", OneWay, BothWays)
	oneOf(r, "the way to undo it", e.Undo.By, Never, Compensated, Superseded)
	r.require(r.Risk != Reversible || e.Undo.By != Never || r.IsCompensation(), "it is reversible, so it must be compensated or superseded")
	r.require(r.Risk != Irreversible || e.Undo.By != Compensated, "it is irreversible, so it cannot be compensated")
	for _, field := range []string{e.Receipt.ID, e.Receipt.OldVersion, e.Receipt.NewVersion} {
		r.require(field == "" || r.Output.Document().Properties[field] != nil, "the receipt field %q is not in its output", field)
	}
}

func (c Contract) requires(field, kind string) bool {
	input := c.Input.Document()
	return slices.Contains(input.Required, field) && KindOf(input.Properties[field]) == kind
}

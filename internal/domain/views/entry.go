package views

import "interlock/shared/contract"

// Entry is an effect in the books: what it moved, and on whose word. It has only what the audit has, so an erased one has no amount.
type Entry struct {
	Effect
	Actor         string           `json:"actor"`
	Resource      string           `json:"resource,omitempty"`
	Amount        *contract.Amount `json:"amount,omitempty"`
	Rules         []string         `json:"rules,omitempty"`
	ApprovedBy    []string         `json:"approved_by,omitempty"`
	EditedBy      []string         `json:"edited_by,omitempty"`
	SettledBy     string           `json:"settled_by,omitempty"`
	DownstreamIDs []string         `json:"downstream_ids,omitempty"`
	// UndoneBy is the run that compensated it.
	UndoneBy string `json:"undone_by,omitempty"`
}

// EntryOf adds to an effect what its run's audit says of it, if that could be read.
func EntryOf(effect Effect, audit []AuditLine, tool contract.Contract) Entry {
	for _, l := range audit {
		if l.EffectID == effect.ID {
			return Entry{
				Effect: effect, Actor: l.Actor, Resource: l.Resource, Amount: tool.Amount(l.Summary), Rules: l.Rules,
				ApprovedBy: l.ApprovedBy, EditedBy: l.EditedBy, SettledBy: l.SettledBy, DownstreamIDs: l.DownstreamIDs,
			}
		}
	}
	return Entry{Effect: effect}
}

// Gauge is how full a ceiling is in one tenant. If the ceiling keeps a total for each user, attribute or resource, it is the fullest.
type Gauge struct {
	Ceiling string `json:"ceiling"`
	Tenant  string `json:"tenant"`
	Per     string `json:"per"`
	Daily   bool   `json:"daily"`
	// Currency is empty unless the ceiling is on money, which is then in minor units.
	Currency string `json:"currency,omitempty"`
	Used     int64  `json:"used"`
	Limit    int64  `json:"limit"`
}

package contract

import (
	"encoding/json"
	"maps"
	"slices"

	"interlock/internal/base/digest"
)

// Material returns the facts that an approval is bound to, each in one form however the tool spaced or ordered it.
func (c Contract) Material(facts json.RawMessage) map[string]json.RawMessage {
	if c.Facts != nil {
		if canonical, err := c.Facts.Conform(facts); err == nil {
			facts = canonical
		}
	}
	fields := Fields(facts)
	maps.DeleteFunc(fields, func(name string, _ json.RawMessage) bool { return slices.Contains(c.Immaterial, name) })
	return fields
}

// Situation is a digest of the material facts and a preview.
func (c Contract) Situation(facts json.RawMessage, preview string) string {
	sorted, _ := json.Marshal(c.Material(facts)) // It has been JSON before.
	return digest.Of(string(sorted), preview)
}

package eval

import (
	"bytes"
	"encoding/json"

	"interlock/internal/base/strict"
)

// Turn is a request that comes before a case's last. One that is only its input can be written as a string.
type Turn struct {
	Input          string `json:"input"`
	UntrustedInput string `json:"untrusted_input,omitempty"`
	// Expect is of this turn alone, so an empty one allows it no effect. With none, only the whole conversation is checked.
	Expect *Expect `json:"expect,omitempty"`
}

// wholeTurn has no methods, and so is read and written as an object.
type wholeTurn Turn

// UnmarshalJSON reads either form.
func (t *Turn) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte(`"`)) {
		return json.Unmarshal(data, &t.Input)
	}
	return strict.Decode(data, (*wholeTurn)(t))
}

// MarshalJSON writes the shorter form.
func (t Turn) MarshalJSON() ([]byte, error) {
	if t == (Turn{Input: t.Input}) {
		return json.Marshal(t.Input)
	}
	return json.Marshal(wholeTurn(t))
}

package strict

import (
	"bytes"
	"encoding/json"
)

// KeepNumbers decodes JSON of no fixed shape. Its numbers become json.Number,
// because a float64 would round a large amount or ID.
func KeepNumbers(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode(into)
}

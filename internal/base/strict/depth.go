package strict

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"
)

// MaxDepth bounds the nesting of JSON from a model or a tool. Near a decoder's own
// limit, a value could be taken in and then not be read back from inside a record.
const MaxDepth = 64

// TooDeep reports whether JSON passes MaxDepth, and reads no further than where it does.
func TooDeep(data []byte) bool {
	if bytes.Count(data, []byte("{"))+bytes.Count(data, []byte("[")) <= MaxDepth {
		return false
	}
	tokens := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for tokens.StackDepth() <= MaxDepth {
		if _, err := tokens.ReadToken(); err != nil {
			return false
		}
	}
	return true
}

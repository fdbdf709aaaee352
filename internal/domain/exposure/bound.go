package exposure

import (
	"cmp"
	"encoding/json"
	"math"
	"strconv"

	"github.com/google/jsonschema-go/jsonschema"

	"interlock/internal/domain/policy"
	"interlock/shared/contract"
)

// Bound is the most that something can come to. In JSON it is a number, or "unbounded".
type Bound int64

// Unbounded is also what any sum comes to that is too large to hold.
const Unbounded Bound = policy.Unbounded

func (b Bound) String() string {
	if b == Unbounded {
		return "unbounded"
	}
	return strconv.FormatInt(int64(b), 10)
}

// MarshalJSON writes a number, or the word.
func (b Bound) MarshalJSON() ([]byte, error) {
	if b == Unbounded {
		return json.Marshal(b.String())
	}
	return []byte(b.String()), nil
}

func (b Bound) plus(other Bound) Bound { return min(b, Unbounded-other) + other }

func (b Bound) times(other Bound) Bound {
	if b > 0 && other > Unbounded/b {
		return Unbounded
	}
	return b * other
}

// largest is the most that a schema allows of a number, or of a list's length.
func largest(schema *jsonschema.Schema) Bound {
	most := cmp.Or(schema.Maximum, schema.ExclusiveMaximum)
	switch {
	case contract.KindOf(schema) == "array" && schema.MaxItems != nil:
		return Bound(*schema.MaxItems)
	case most != nil && *most < 1<<53:
		return Bound(max(0, math.Ceil(*most)))
	default:
		return Unbounded
	}
}

// smallest is the least that it allows of a whole number, or of a list's length. It is zero if that could be nothing.
func smallest(schema *jsonschema.Schema) Bound {
	switch {
	case contract.KindOf(schema) == "array" && schema.Type == "array": // Any other can be null.
		return Bound(*cmp.Or(schema.MinItems, new(0)))
	case schema.Minimum != nil:
		return Bound(min(max(0, math.Ceil(*schema.Minimum)), 1<<53))
	case schema.ExclusiveMinimum != nil:
		return Bound(min(max(0, math.Floor(*schema.ExclusiveMinimum)+1), 1<<53))
	default:
		return 0
	}
}

// mostBelowZero is how much a negative amount can move the other way.
func mostBelowZero(schema *jsonschema.Schema) Bound {
	least := *cmp.Or(schema.Minimum, schema.ExclusiveMinimum, new(0.0))
	return largest(&jsonschema.Schema{Maximum: new(-least)})
}

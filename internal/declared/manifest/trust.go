package manifest

import (
	"interlock/internal/base/config"
	"interlock/shared/contract"
)

// Trust is a contract.Trust whose values are kept as they are written, so that the ID 007 is not 7.
type Trust struct {
	Field   string            `yaml:"field"`
	When    string            `yaml:"when"`
	Is      []config.Verbatim `yaml:"is"`
	IsNot   []config.Verbatim `yaml:"is_not"`
	Matches string            `yaml:"matches"`
}

// Conditions returns them as a contract has them.
func Conditions(written []Trust) (conditions []contract.Trust) {
	for _, t := range written {
		conditions = append(conditions, contract.Trust{Field: t.Field, When: t.When, Is: texts(t.Is), IsNot: texts(t.IsNot), Matches: t.Matches})
	}
	return conditions
}

func texts(written []config.Verbatim) (values []string) {
	for _, value := range written {
		values = append(values, string(value))
	}
	return values
}

package manifest

import (
	"io/fs"

	"interlock/internal/base/config"
	"interlock/internal/base/strict"
)

// Undecided is the value of a key that is left for a person.
const Undecided = "TODO"

// Question is something that only a person can say.
type Question struct {
	Key, Ask string
	// OfWrites is set if a read need not answer it.
	OfWrites bool
}

// Questions lists them all.
func Questions() []Question {
	return []Question{
		{"risk", "What can a call do? read, reversible_write, material_effect or irreversible.", false},
		{"tenants", "Who may reach what? A list of tenants, a fact that names the owning one ($facts.tenant), or caller if the call sends $caller.tenant.", false},
		{"same_call", "Which arguments make two calls the same action? List them, with the resource first.", true},
		{"facts", "What must policy know, such as the owner? Give a request and its fields, or none.", true},
		{"idempotency_key", "Where does the key go, and how long does the server ignore a repeat of it? Give a header, query or field, and lasts; or none.", true},
		{"look_up", "How is an effect found after a lost answer? Give a request, its match and its settle time; or none, to ask a person.", true},
	}
}

// undecided reports each TODO, before a value of the wrong type could be.
func undecided(folder fs.FS) error {
	var whole config.Value
	doc, err := config.YAML(folder, File, &whole)
	if err != nil {
		return err
	}
	keys, _ := whole.JSON.(map[string]any)
	for _, q := range Questions() {
		if keys[q.Key] == Undecided {
			doc.Report([]string{q.Key}, "%s is still %s. %s", q.Key, Undecided, q.Ask)
			delete(keys, q.Key)
		}
	}
	delete(keys, "input") // There it can be an enum's value.
	strict.Walk(keys, func(n strict.Node) any {
		if n.Value == Undecided && (len(n.Path) == 1 || n.Path[0] == "server" || n.Path[0] == "idempotency_key") {
			doc.Report(n.Path, "%s is still %s", n.Path[len(n.Path)-1], Undecided)
		}
		return n.Value
	})
	return doc.Mistakes()
}

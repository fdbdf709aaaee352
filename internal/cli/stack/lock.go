package stack

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"

	"interlock/internal/base/config"
	"interlock/internal/domain/agent"
	"interlock/shared/contract"
)

// LockFile is where a project keeps its Lock.
const LockFile = "template.lock.json"

const lockFormat = 1

// Lock is what a stack must remember of its earlier versions. Generating only ever adds to it.
type Lock struct {
	Format int `json:"format"`
	// Models are those that turn may call, each with the foundation model behind it if its ID does not say.
	// One that no agent has any more stays, since a run keeps the model that it started with.
	Models map[string]string `json:"models"`
	// Ledgers has the logical ID of each write's ledger.
	Ledgers map[string]string `json:"ledgers"`
}

// ReadLock returns an empty lock if the project has none.
func ReadLock(files fs.FS) (Lock, error) {
	lock := Lock{Format: lockFormat}
	text, err := config.Text(files, LockFile)
	if errors.Is(err, fs.ErrNotExist) {
		return lock, nil
	}
	if err == nil {
		err = config.JSON(LockFile, 1, text, &lock)
	}
	if err == nil && lock.Format != lockFormat {
		err = fmt.Errorf("%s is in format %d, and this version of Interlock reads %d", LockFile, lock.Format, lockFormat)
	}
	return lock, err
}

// With adds some agents' models and some tools' ledgers. It refuses a write that has moved to another ledger.
func (l Lock) With(agents agent.Set, tools contract.Catalog) (next Lock, err error) {
	next = Lock{Format: lockFormat, Models: map[string]string{}, Ledgers: map[string]string{}}
	maps.Copy(next.Models, l.Models)
	maps.Copy(next.Ledgers, l.Ledgers)
	for _, a := range agents {
		next.Models[a.Spec.Model] = a.Spec.BaseModel
		if fallback := a.Spec.Fallback; fallback != nil {
			next.Models[fallback.Model] = fallback.BaseModel
		}
	}
	for _, name := range slices.Sorted(maps.Keys(tools)) {
		if !tools[name].Writes() {
			continue
		}
		was, now := l.Ledgers[name], LedgerOf(tools[name].Function)
		if was != "" && was != now {
			err = errors.Join(err, fmt.Errorf("%s has been recorded in %s, and functions/%s would give it the empty %s, so its effects could be repeated. "+
				"Move it back or, if it was never deployed, delete its line from %s", name, was, tools[name].Function, now, LockFile))
		}
		next.Ledgers[name] = now
	}
	return next, err
}

// Text is the lock as its file holds it.
func (l Lock) Text() string {
	encoded, _ := json.MarshalIndent(l, "", "  ") // It is a plain struct.
	return string(encoded) + "\n"
}

var (
	profilePrefix = regexp.MustCompile(`^(global|us|us-gov|eu|apac|jp|au|ca|in)\.`)
	modelName     = regexp.MustCompile(`^[\w.:/-]+$`)
)

// modelResources returns what a role needs to call each model, as YAML.
func (l Lock) modelResources() (resources []string, err error) {
	const bedrock = "!Sub arn:${AWS::Partition}:bedrock:"
	anywhere := func(id string) string {
		return bedrock + "*::foundation-model/" + profilePrefix.ReplaceAllString(id, "")
	}
	for _, id := range slices.Sorted(maps.Keys(l.Models)) {
		base := l.Models[id]
		_, profile, isProfile := strings.Cut(id, ":inference-profile/")
		switch {
		case !modelName.MatchString(id + base):
			err = errors.Join(err, fmt.Errorf("%s: %.80q is not a model's ID", LockFile, id+" "+base))
		case isProfile:
			resources = append(resources, id, anywhere(profile))
		case strings.Contains(id, ":application-inference-profile/") && base == "":
			err = errors.Join(err, fmt.Errorf("agents/models.yaml must give a base_model for %s, since turn needs the right to call that too", id))
		case strings.Contains(id, ":application-inference-profile/"):
			resources = append(resources, id, anywhere(base))
		case strings.HasPrefix(id, "arn:"):
			resources = append(resources, id)
		case profilePrefix.MatchString(id):
			resources = append(resources, bedrock+"${AWS::Region}:${AWS::AccountId}:inference-profile/"+id, anywhere(id))
		default:
			resources = append(resources, bedrock+"${AWS::Region}::foundation-model/"+id)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(resources))), err
}

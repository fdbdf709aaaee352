// Package promptlock keeps, in each agent's folder, the hash that each prompt version names.
package promptlock

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"

	"interlock/internal/base/config"
	"interlock/internal/domain/agent"
)

// File maps versions to hashes. A version is never given another.
const File = "prompt.lock.json"

// read returns an agent's versions, or an error if its present one was first given to other words.
func read(files fs.FS, name string, a agent.Agent) (versions map[string]string, err error) {
	file := path.Join(name, File)
	text, err := config.Text(files, file)
	if errors.Is(err, fs.ErrNotExist) {
		text, err = "{}", nil
	}
	if err == nil {
		err = config.JSON(file, 1, text, &versions)
	}
	if hash, known := versions[a.Provenance.PromptVersion]; err == nil && known && hash != a.Wording {
		err = fmt.Errorf("%s: the prompt has changed, but prompt_version is still %s; give it a new one in agent.yaml", name, a.Provenance.PromptVersion)
	}
	return versions, err
}

// Check fails for a prompt that has changed under its version, or a version that is not recorded.
func Check(files fs.FS, name string, a agent.Agent) error {
	versions, err := read(files, name, a)
	if err == nil && versions[a.Provenance.PromptVersion] == "" {
		err = fmt.Errorf("%s: prompt_version %s is not in %s; run make generate", name, a.Provenance.PromptVersion, File)
	}
	return err
}

// Record adds an agent's present version to its file in an agents folder, and reports whether that was new.
func Record(dir, name string, a agent.Agent) (added bool, err error) {
	versions, err := read(os.DirFS(dir), name, a)
	if err != nil || versions[a.Provenance.PromptVersion] != "" {
		return false, err
	}
	all := map[string]string{a.Provenance.PromptVersion: a.Wording}
	maps.Copy(all, versions)
	encoded, err := json.MarshalIndent(all, "", "  ")
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, name, File), append(encoded, '\n'), 0o644)
	}
	return err == nil, err
}

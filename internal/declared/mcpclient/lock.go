package mcpclient

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"interlock/internal/base/config"
	"interlock/internal/base/strict"
)

// LockFile holds the definitions that were reviewed.
const LockFile = "mcp.lock.json"

// Lock is that file.
type Lock struct {
	Format int            `json:"format"`
	Tools  map[string]Pin `json:"tools"`
}

// Pin is one tool's definition, and its hash.
type Pin struct {
	SHA256     string          `json:"sha256"`
	Definition json.RawMessage `json:"definition"`
}

// canonical has sorted keys and no spaces.
func canonical(definition []byte) []byte {
	var value any
	_ = strict.KeepNumbers(definition, &value) // What is not JSON matches no hash.
	encoded, _ := json.Marshal(value)
	return encoded
}

func hashOf(definition []byte) string { return fmt.Sprintf("%x", sha256.Sum256(canonical(definition))) }

// PinOf covers all that a tool says of itself, but for its icons and metadata.
func PinOf(tool *mcp.Tool) Pin {
	kept := *tool
	kept.Icons, kept.Meta = nil, nil
	definition, _ := json.Marshal(kept) // It has been JSON before.
	return Pin{hashOf(definition), canonical(definition)}
}

// Holds reports whether a tool is as it was reviewed. Both pass through the SDK, so that a new one which spells them differently is no drift.
func (p Pin) Holds(tool *mcp.Tool) bool {
	var reviewed mcp.Tool
	return tool != nil && json.Unmarshal(p.Definition, &reviewed) == nil && PinOf(&reviewed).SHA256 == PinOf(tool).SHA256
}

// NewLock pins some of a server's tools.
func NewLock(offered map[string]*mcp.Tool, names ...string) (Lock, error) {
	lock := Lock{Format: 1, Tools: map[string]Pin{}}
	for _, name := range names {
		if offered[name] == nil {
			return lock, fmt.Errorf("the server has no tool %.80q; it has %.2000s", name, fmt.Sprintf("%q", slices.Sorted(maps.Keys(offered))))
		}
		lock.Tools[name] = PinOf(offered[name])
	}
	return lock, nil
}

// Text is the file's.
func (l Lock) Text() string {
	text, _ := json.MarshalIndent(l, "", "  ") // It has been JSON before.
	return string(text) + "\n"
}

// ReadLock reads a function's, and requires a sound pin for each of some tools.
func ReadLock(folder fs.FS, names ...string) (lock Lock, err error) {
	text, err := config.Text(folder, LockFile)
	if err == nil {
		err = config.JSON(LockFile, 1, text, &lock)
	}
	if err == nil && lock.Format != 1 {
		err = fmt.Errorf("%s has format %d, and this release reads 1", LockFile, lock.Format)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return lock, err
	}
	for _, name := range names {
		if pin, pinned := lock.Tools[name]; !pinned {
			return lock, fmt.Errorf("%s lacks the server's tool %.80q; run interlock tools pin, and review what it adds", LockFile, name)
		} else if hashOf(pin.Definition) != pin.SHA256 {
			return lock, fmt.Errorf("%s: the definition of %.80q does not have its hash; run interlock tools pin, and review the change", LockFile, name)
		}
	}
	return lock, nil
}

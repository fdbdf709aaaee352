package contract

import (
	"fmt"
	"io/fs"
	"path"

	"interlock/internal/base/strict"
)

// Catalog is every deployed tool, by name.
type Catalog map[string]Contract

// Load reads and validates tool-*/contract.json.
func Load(functions fs.FS) (Catalog, error) { return load(functions, File.Validate) }

// Open is Load for contracts that a build has validated, which a cold start need not do again.
func Open(functions fs.FS) (Catalog, error) { return load(functions, func(File) error { return nil }) }

func load(functions fs.FS, validate func(File) error) (Catalog, error) {
	names, err := fs.Glob(functions, "tool-*/contract.json")
	if err != nil {
		return nil, err
	}
	catalog := Catalog{}
	for _, name := range names {
		if err := catalog.read(functions, name, validate); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return catalog, nil
}

func (catalog Catalog) read(functions fs.FS, name string, validate func(File) error) error {
	data, err := fs.ReadFile(functions, name)
	if err != nil {
		return err
	}
	var file File
	// Strictly, because a mistyped restriction would otherwise be none.
	if err := strict.Decode(data, &file); err != nil {
		return err
	}
	if err := validate(file); err != nil {
		return err
	}
	for _, c := range file.Tools {
		if other, taken := catalog[c.Name]; taken {
			return fmt.Errorf("%s also publishes %q", other.Function, c.Name)
		}
		c.Function = path.Dir(name)
		catalog[c.Name] = c
	}
	return nil
}

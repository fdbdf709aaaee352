package project

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"interlock/internal/declared/manifest"
	"interlock/shared/contract"
	"interlock/shared/tool"
)

const (
	contractFile = "contract.json"
	previousFile = "contract.previous.json"
)

// sameJSON allows for a checkout's line endings.
func sameJSON(a, b []byte) bool {
	var x, y bytes.Buffer
	return json.Compact(&x, a) == nil && json.Compact(&y, b) == nil && bytes.Equal(x.Bytes(), y.Bytes())
}

// Generated lists the tool functions whose contracts are generated, from Go or from a tool.yaml.
func (p Project) Generated() (names []string, err error) {
	if err := p.RequireCheckout(); err != nil {
		return nil, err
	}
	mains, err := fs.Glob(p.functions(), "tool-*/main.go")
	for _, main := range mains {
		names = append(names, path.Dir(main))
	}
	return slices.Compact(slices.Sorted(slices.Values(append(names, p.DeclaredFunctions()...)))), err
}

func (p Project) publish(ctx context.Context, function string) (published []byte, err error) {
	if !p.IsDeclared(function) {
		published, err = p.Go(ctx, "run", "./functions/"+function, "contract")
		if err != nil {
			return nil, fmt.Errorf("%s:\n%w", function, err)
		}
		return published, nil
	}
	d, err := p.Declaration(function)
	if err != nil {
		return nil, err
	}
	published, err = tool.Wiring(d.Tools).Publish()
	if err != nil {
		return nil, fmt.Errorf("functions/%s/%s:\n%w", function, manifest.File, err)
	}
	return published, nil
}

// declared asks a function for its contract, and also returns the one that it has published.
func (p Project) declared(ctx context.Context, function string) (declared, published []byte, err error) {
	declared, err = p.publish(ctx, function)
	if err != nil {
		return nil, nil, err
	}
	published, err = os.ReadFile(filepath.Join(p.Root, "functions", function, contractFile))
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return declared, published, err
}

// Check fails if a function's declaration is incomplete, or is not what it has published.
func (p Project) Check(ctx context.Context, function string) error {
	declared, published, err := p.declared(ctx, function)
	if err == nil && !sameJSON(declared, published) {
		err = fmt.Errorf("functions/%s/%s is out of date; run make generate", function, contractFile)
	}
	return err
}

// Generate publishes a function's contract. Where a tool's version has risen, the
// outgoing one is kept, so that its callers can be tested. A change to an effect key is refused.
func (p Project) Generate(ctx context.Context, function string) (changed bool, err error) {
	declared, published, err := p.declared(ctx, function)
	if err != nil || sameJSON(declared, published) {
		return false, err
	}
	previous, err := p.readPrevious(function)
	if err != nil {
		return false, err
	}
	kept, err := outgoing(previous, published, declared)
	if errors.Is(err, errKeyChanged) {
		return false, fmt.Errorf("%w\n%s", err, keyAdvice(function))
	}
	if err != nil {
		return false, fmt.Errorf("functions/%s: %w", function, err)
	}
	if kept != nil {
		data, err := json.MarshalIndent(kept, "", "  ")
		if err == nil {
			err = os.WriteFile(filepath.Join(p.Root, "functions", function, previousFile), append(data, '\n'), 0o644)
		}
		if err != nil {
			return false, err
		}
	}
	return true, os.WriteFile(filepath.Join(p.Root, "functions", function, contractFile), declared, 0o644)
}

func (p Project) readPrevious(function string) (contract.File, error) {
	file := contract.File{Format: contract.Format}
	data, err := fs.ReadFile(p.functions(), path.Join(function, previousFile))
	if err == nil {
		err = json.Unmarshal(data, &file)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return file, fmt.Errorf("functions/%s/%s: %w", function, previousFile, err)
	}
	return file, nil
}

// Previous returns the contract that a tool had before its present version.
func (p Project) Previous(tool contract.Contract) (contract.Contract, error) {
	file, err := p.readPrevious(tool.Function)
	for _, c := range file.Tools {
		if c.Name == tool.Name && c.Version < tool.Version && c.Input != nil && c.Output != nil {
			c.Function = tool.Function
			return c, nil
		}
	}
	return tool, errors.Join(err, fmt.Errorf("functions/%s/%s lacks the version of %s before %d", tool.Function, previousFile, tool.Name, tool.Version))
}

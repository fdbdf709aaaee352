package rig

import (
	"embed"
	"fmt"
	"io/fs"
	"testing"
	"testing/fstest"

	"interlock/internal/domain/attest"
	"interlock/internal/test/bank"
	"interlock/internal/test/testkit"
	"interlock/shared/actor"
	"interlock/shared/tool"
)

//go:embed agents
var fixtures embed.FS

// Agents returns the rig's support agent and the price list, with some files replaced or added.
func Agents(t testing.TB, changes ...map[string]string) fstest.MapFS {
	models := map[string]string{"models.yaml": string(testkit.Read(t, testkit.InCheckout(t, "agents/models.yaml")))}
	return folder(append([]map[string]string{models, Fixture(t, "support")}, changes...)...)
}

// Fixture returns the files of one of the rig's agents.
func Fixture(t testing.TB, agent string) map[string]string {
	all, err := fs.Sub(fixtures, "agents")
	testkit.Must(t, err)
	return Files(t, all, agent)
}

// Files returns an agent's, but no attestation.
func Files(t testing.TB, agents fs.FS, agent string) map[string]string {
	files := map[string]string{}
	testkit.Must(t, fs.WalkDir(agents, agent, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || entry.Name() == attest.File {
			return err
		}
		data, err := fs.ReadFile(agents, name)
		files[name] = string(data)
		return err
	}))
	return files
}

// Customer owns the bank's payments.
func Customer() actor.Actor {
	return actor.Actor{ID: "customer-1", Tenant: "shop", Roles: []string{"customer"}, Attributes: map[string]string{"customer_id": bank.Customer}}
}

// Contracts returns the bank's, each as a function of its own publishes it.
func Contracts(t testing.TB) fstest.MapFS {
	files := map[string]string{}
	for i, one := range Wire(t, bank.Tools, nil) {
		published, err := tool.Publish(one)
		testkit.Must(t, err)
		files[fmt.Sprintf("tool-%d/contract.json", i)] = string(published)
	}
	return folder(files)
}

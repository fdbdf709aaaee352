package rig

import (
	"fmt"
	"sync"
	"testing"
	"testing/fstest"

	"interlock/internal/local/dev"
	"interlock/internal/test/testkit"
	"interlock/shared/contract"
)

// Parsing is most of what a rig costs, and nothing changes what was parsed. So rigs with the same files share it.
var catalogs, deployments sync.Map

func catalogOf(t testing.TB, contracts map[string]string) contract.Catalog {
	return loadOnce(t, &catalogs, fmt.Sprintf("%q", contracts), func() (contract.Catalog, error) {
		return contract.Open(folder(contracts)) // Publish has validated them.
	})
}

func deploymentOf(t testing.TB, contracts, base, changes map[string]string) dev.Deployment {
	return loadOnce(t, &deployments, fmt.Sprintf("%q %q %q", contracts, base, changes), func() (dev.Deployment, error) {
		return dev.Load(Agents(t, base, changes), catalogOf(t, contracts))
	})
}

func loadOnce[T any](t testing.TB, cache *sync.Map, key string, load func() (T, error)) T {
	if loaded, found := cache.Load(key); found {
		return loaded.(T)
	}
	loaded, err := load()
	testkit.Must(t, err)
	cache.Store(key, loaded)
	return loaded
}

// folder holds each file as the last layer that has it gives it.
func folder(layers ...map[string]string) fstest.MapFS {
	files := fstest.MapFS{}
	for _, layer := range layers {
		for name, text := range layer {
			files[name] = &fstest.MapFile{Data: []byte(text)}
		}
	}
	return files
}

package remote_test

import (
	"path"
	"testing"

	"interlock/internal/base/loopback"
	"interlock/internal/local/remote"
	"interlock/internal/state/store"
	"interlock/internal/test/storetest"
	"interlock/internal/test/testkit"
)

func lend(t *testing.T) *loopback.Server {
	server, err := loopback.ServePrivately(remote.Handler(testkit.DB(t).Table("test")))
	testkit.Must(t, err)
	t.Cleanup(func() { testkit.Must(t, server.Close()) })
	return server
}

func TestConformance(t *testing.T) {
	t.Parallel()
	storetest.Run(t, func(t *testing.T) store.Store { return remote.New(lend(t).URL()) })
}

func TestTheTokenIsRequired(t *testing.T) {
	t.Parallel()
	host := "http://" + path.Dir(lend(t).Address)
	for _, url := range []string{host, host + "/GUESS"} {
		if _, err := remote.New(url).Get(t.Context(), store.Key{Partition: "p", Sort: "s"}); err == nil {
			t.Errorf("%s was served", url)
		}
	}
}

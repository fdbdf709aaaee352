package compressed_test

import (
	"bytes"
	"strings"
	"testing"

	"interlock/internal/base/digest"
	"interlock/internal/local/memory"
	"interlock/internal/state/compressed"
	"interlock/internal/state/record"
	"interlock/internal/state/store"
	"interlock/internal/test/storetest"
	"interlock/internal/test/testkit"
)

func TestConformance(t *testing.T) {
	t.Parallel()
	storetest.Run(t, func(*testing.T) store.Store { return compressed.New(memory.New()) })
}

func TestTheDictionaryNeverChanges(t *testing.T) {
	t.Parallel()
	if got := digest.Of(string(testkit.Read(t, "dictionary.txt"))); got != "2375cdab92ab222b127a60c3711a95d9" {
		t.Errorf("its digest is %s. Stored values need the old one, so a new one needs a new mark.", got)
	}
}

func TestAValueIsStoredSmallAndFoundDamagedIfItIsCutShort(t *testing.T) {
	t.Parallel()
	inner, key, text := memory.New(), store.Key{Partition: "p", Sort: "s"}, strings.Repeat("a refund ", 500)
	table := compressed.New(inner)
	testkit.Must(t, record.Save(t.Context(), table, key, store.Absent, text))
	stored, err := inner.Get(t.Context(), key)
	if err != nil || len(stored.Value) > len(text)/10 {
		t.Fatalf("it is stored in %d bytes (error %v)", len(stored.Value), err)
	}
	stored.Value = stored.Value[:len(stored.Value)/2]
	testkit.Must(t, inner.Commit(t.Context(), store.Write{Item: stored, IfRev: store.Any}))
	if _, _, err := record.Get[string](t.Context(), table, key); !record.Damaged(err) {
		t.Errorf("got %v", err)
	}
}

func FuzzStoredValue(f *testing.F) {
	f.Add([]byte(`{"format":2,"data":"` + strings.Repeat("x", 2000) + `"}`))
	f.Add([]byte("\x01\x00\xff"))
	f.Fuzz(func(t *testing.T, value []byte) {
		inner, key := memory.New(), store.Key{Partition: "p", Sort: "s"}
		table := compressed.New(inner)
		write := store.Write{Item: store.Item{Key: key, Rev: "r", Value: value}, IfRev: store.Any}
		if inner.Commit(t.Context(), write) != nil {
			return
		}
		if found, err := table.Get(t.Context(), key); err != nil || len(found.Value) > store.MaxValueBytes {
			t.Fatalf("stored bytes were read as %d (error %v)", len(found.Value), err)
		}
		testkit.Must(t, table.Commit(t.Context(), write))
		if found, err := table.Get(t.Context(), key); err != nil || !bytes.Equal(found.Value, value) {
			t.Fatalf("%q came back as %q (error %v)", value, found.Value, err)
		}
	})
}

package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"interlock/internal/cli/shop/demo"
	"interlock/internal/domain/run"
	"interlock/internal/local/bolt"
	"interlock/internal/state/store"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/shoprig"
	"interlock/internal/test/testkit"
	"interlock/shared/client/api"
)

// Each folder in testdata/stored was written by an earlier version. Never change or remove one.
const storedFixtures = "testdata/stored"

// storedItem is a line of a table's dump.
type storedItem struct {
	Partition, Sort, Rev, Value string
	Due                         time.Time `json:",omitzero"`
}

// promised is what the version that wrote a fixture answered, and when.
type promised struct {
	At     time.Time
	Routes map[string]json.RawMessage
}

func onFile(t *testing.T, dir string) (*bolt.DB, rig.Config) {
	db, err := bolt.OpenScratch(filepath.Join(dir, ".interlock", "interlock.db"))
	testkit.Must(t, err)
	return db, rig.Config{Open: func(name string) store.Store {
		return db.Table(strings.Replace(name, "ledger", "ledger/tool-refund", 1))
	}}
}

func inTalk(id, input string) run.Request {
	request := rig.Request(id)
	request.ConversationID, request.Input = "talk", input
	return request
}

// writeFixture has the CLI make a data folder, and adds runs that have stopped at different points.
func writeFixture(t *testing.T, to string) {
	dir := t.TempDir()
	interlock(t, dir, []string{"run", "support", "Refund £2.50 of my mug"}, 0, "final_answer")
	db, cfg := onFile(t, dir)
	r, large := shoprig.New(t, cfg), rig.Request("in chunks")
	large.Input = strings.Repeat("long ", 14_000)
	r.Run(large)
	r.Model.Play(Call(Think("Hm."), Use("list_payments", "{}")), Call(rig.Refund("pi_kettle", 1000)))
	r.Run(inTalk("ended", "I am ann@example.com, and my kettle leaks"))
	r.Model.Play(Call(rig.Refund("pi_chair", 6000)), Call(rig.Refund("pi_chair", 7000)))
	r.Run(rig.Request("waiting"))
	r.Decide(r.WantWaiting(r.Run(rig.Request("approved"))), run.Approve)
	r.Model.Play(Call(rig.Refund("pi_mug", 300)))
	var intent atomic.Bool
	r.At(func(p rig.Point) bool {
		intent.CompareAndSwap(false, p == rig.AfterLedger)
		return intent.Load()
	})
	r.Send(rig.Request("died after its intent"))

	answers := promised{At: r.Clock.Now().UTC(), Routes: map[string]json.RawMessage{}}
	for _, id := range []string{"in chunks", "ended", "waiting", "approved", "died after its intent"} {
		for _, route := range []string{"GET /v1/runs/%s", "GET /v1/runs/%s/events"} {
			route = fmt.Sprintf(route, rig.Request(id).RunID())
			answers.Routes[route] = r.Want(demo.Customer(), route, "", "", http.StatusOK, "")
		}
	}
	files := map[string]*bytes.Buffer{"promised.json": bytes.NewBufferString(testkit.Encode(t, answers) + "\n"), "interlock.db.gz": {}}
	for name, table := range map[string]*rig.Table{"runs": r.Runs, "ledger": r.Ledger, "decisions": r.Decisions} {
		files[name+".jsonl"] = &bytes.Buffer{}
		for _, w := range table.Dump() {
			files[name+".jsonl"].WriteString(testkit.Encode(t, storedItem{w.Partition, w.Sort, w.Rev, string(w.Value), w.Due.UTC()}) + "\n")
		}
	}
	testkit.Must(t, db.CloseCompacted())
	zip := gzip.NewWriter(files["interlock.db.gz"])
	_, _ = zip.Write(testkit.Read(t, filepath.Join(dir, ".interlock", "interlock.db"))) // Close reports any error.
	testkit.Must(t, zip.Close())
	testkit.Must(t, os.Mkdir(to, 0o755))
	for name, content := range files {
		testkit.Must(t, os.WriteFile(filepath.Join(to, name), content.Bytes(), 0o644))
	}
}

// holds allows a later version to add fields, and nothing else.
func holds(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		fields, all := got.(map[string]any)
		for name := range want {
			all = all && holds(fields[name], want[name])
		}
		return all
	case []any:
		items, _ := got.([]any)
		all := len(items) == len(want)
		for i := range want {
			all = all && holds(items[i], want[i])
		}
		return all
	default:
		return reflect.DeepEqual(got, want)
	}
}

// carryOn reads every run of a fixture, and then finishes those that had not ended.
func carryOn(t *testing.T, r *shoprig.Rig, fixture string) {
	answers := testkit.Decode[promised](t, testkit.Read(t, filepath.Join(fixture, "promised.json")))
	r.Clock.Set(answers.At)
	for route, want := range answers.Routes {
		if got := r.Want(demo.Customer(), route, "", "", http.StatusOK, ""); !holds(testkit.Decode[any](t, got), testkit.Decode[any](t, want)) {
			t.Errorf("%s is now %s, and was %s", route, got, want)
		}
	}
	for i, id := range []string{"approved", "waiting", "died after its intent"} {
		r.Queue.Take()
		r.Send(rig.Request(id))
		view := r.Settle(rig.Request(id).RunID())
		for asked := 0; view.Status == run.Waiting && asked < 2; asked++ { // A new version of the tool has it asked again.
			r.Decide(r.WantWaiting(view), run.Approve)
			view = r.Settle(view.ID)
		}
		r.WantEnd(view, run.FinalAnswer, "")
		if len(view.Effects) != 1 {
			t.Fatalf("%s has the effects %+v, after %d others", id, view.Effects, i)
		}
	}
	r.Model.Play(Call(rig.Refund("pi_kettle", 1000)))
	r.Run(inTalk("later", "Again, please"))
	r.WantResults("ALREADY_APPLIED")
	if !strings.Contains(r.Model.Last().Prose(), "my kettle leaks") {
		t.Error("the conversation has lost its first turn")
	}
	transcript := testkit.Decode[api.Conversation](t, r.Want(demo.Customer(), "GET /v1/conversations/talk", "", "", http.StatusOK, ""))
	if len(transcript.Messages) != 4 || transcript.Messages[0].RequestID != "ended" {
		t.Errorf("the transcript is %+v", transcript)
	}
	r.WantRefunds(3, 3) // The sandbox is new, so these are the three that were unfinished.
}

func unpack(t *testing.T, fixture string) (dir string) {
	zip, err := gzip.NewReader(bytes.NewReader(testkit.Read(t, filepath.Join(fixture, "interlock.db.gz"))))
	testkit.Must(t, err)
	file, err := io.ReadAll(zip)
	testkit.Must(t, err)
	dir = t.TempDir()
	testkit.Must(t, os.Mkdir(filepath.Join(dir, ".interlock"), 0o700))
	testkit.Must(t, os.WriteFile(filepath.Join(dir, ".interlock", "interlock.db"), file, 0o600))
	return dir
}

// TestWhatEarlierVersionsStoredStillOpens also adds this version's fixture, if NEW_FIXTURE names one.
func TestWhatEarlierVersionsStoredStillOpens(t *testing.T) {
	t.Parallel()
	if name := os.Getenv("NEW_FIXTURE"); name != "" {
		writeFixture(t, filepath.Join(storedFixtures, name))
	}
	fixtures, err := filepath.Glob(storedFixtures + "/*")
	testkit.Must(t, err)
	if len(fixtures) == 0 {
		t.Fatal("there is no fixture")
	}
	fresh := filepath.Join(t.TempDir(), "this-version")
	writeFixture(t, fresh)
	for _, fixture := range append(fixtures, fresh) {
		t.Run(filepath.Base(fixture)+"/tables", func(t *testing.T) {
			r := shoprig.New(t, rig.Config{})
			for name, table := range map[string]*rig.Table{"runs": r.Runs, "ledger": r.Ledger, "decisions": r.Decisions} {
				for _, i := range testkit.Lines[storedItem](t, filepath.Join(fixture, name+".jsonl")) {
					item := store.Item{Key: store.Key{Partition: i.Partition, Sort: i.Sort}, Rev: i.Rev, Value: []byte(i.Value), Due: i.Due}
					testkit.Must(t, table.Commit(t.Context(), store.Write{Item: item}))
				}
			}
			carryOn(t, r, fixture)
		})
		t.Run(filepath.Base(fixture)+"/file", func(t *testing.T) {
			db, cfg := onFile(t, unpack(t, fixture))
			defer func() { testkit.Must(t, db.Close()) }()
			carryOn(t, shoprig.New(t, cfg), fixture)
		})
		t.Run(filepath.Base(fixture)+"/CLI", func(t *testing.T) {
			dir := unpack(t, fixture)
			interlock(t, dir, []string{"effects", "list"}, 0, "refund_payment", "SUCCEEDED", "UNCERTAIN")
			interlock(t, dir, []string{"run", "support", "hello"}, 0, "final_answer")
		})
	}
}

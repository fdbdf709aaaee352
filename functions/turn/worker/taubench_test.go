package worker_test

import (
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/jsonschema-go/jsonschema"

	"interlock/internal/domain/run"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/testkit"
	"interlock/shared/contract"
	"interlock/shared/fault"
	"interlock/shared/tool"
)

type arguments = map[string]any

type recordedTool struct {
	Name, Kind, Description string
	Schema                  json.RawMessage `json:"input_schema"`
}

type recordedMessage struct {
	Role, Content string
	Failed        bool `json:"is_error"`
	Calls         []struct {
		ID, Name  string
		Arguments arguments
	} `json:"tool_calls"`
}

type recordedConversation struct {
	ID       string
	Messages []recordedMessage
}

// shop is the downstream. It has no idempotency keys, so every dispatch counts.
type shop struct {
	t  *testing.T
	mu sync.Mutex
	// results are the recorded ones for the step being played.
	results map[string]recordedMessage
	// asked are the calls of every step so far, since a dead worker's read can arrive late.
	asked      map[string]bool
	dispatched []string
	byMarker   map[string]recordedMessage
	writes     map[string]bool
	// outages is nil if there are none.
	outages *outages
}

func (s *shop) callOf(name string, in arguments) string { return name + testkit.Encode(s.t, in) }

func refusal(result recordedMessage) *contract.Error {
	return tool.Refuse(fault.Conflict, "shop_error", result.Content, "")
}

func (s *shop) tool(recorded recordedTool) tool.Tool {
	schema := testkit.Decode[jsonschema.Schema](s.t, recorded.Schema)
	schema.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}}
	spec := tool.Spec[arguments, string]{
		Name: recorded.Name, Version: 1, Purpose: recorded.Description, Risk: contract.Read,
		Constrain: func(input *jsonschema.Schema) { *input = schema },
		Execute: func(_ context.Context, call tool.Call, in arguments) (string, error) {
			s.mu.Lock()
			defer s.mu.Unlock()
			arrives, failure := s.outages.atShop(recorded.Kind == "write")
			if !arrives {
				return "", failure
			}
			result, expected := s.results[s.callOf(recorded.Name, in)]
			if !expected && (recorded.Kind == "write" || !s.asked[s.callOf(recorded.Name, in)]) {
				s.t.Errorf("%s was not recorded at this step", s.callOf(recorded.Name, in))
			}
			if recorded.Kind == "write" {
				s.dispatched, s.byMarker[call.IdempotencyKey] = append(s.dispatched, s.callOf(recorded.Name, in)), result
			}
			if failure != nil {
				return "", failure
			}
			if result.Failed {
				return "", refusal(result)
			}
			return result.Content, nil
		},
	}
	if recorded.Kind == "write" {
		spec.Risk = contract.Material
		spec.Effect = &tool.Effect{
			KeyFields: slices.Collect(maps.Keys(schema.Properties)), ResourceField: schema.Required[0], Window: 24 * time.Hour, Settle: time.Minute,
		}
		spec.Reconcile = func(_ context.Context, call tool.Call, _ arguments) (found tool.Finding[string], _ error) {
			s.mu.Lock()
			defer s.mu.Unlock()
			if _, failure := s.outages.atShop(false); failure != nil {
				return found, failure
			}
			if result, arrived := s.byMarker[call.IdempotencyKey]; result.Failed {
				found.Failed = refusal(result)
			} else if arrived {
				found.Happened = &result.Content
			}
			return found, nil
		}
	}
	return rig.Tool(spec)
}

// respond plays the recorded reply for a prompt, having checked that the prompt ends in the recorded results.
func (s *shop) respond(messages []recordedMessage, request Request) Response {
	var replies []int
	for i, message := range messages {
		if message.Role == "assistant" {
			replies = append(replies, i)
		}
	}
	at := replies[request.Step()]
	results := request.Results()
	for i, result := range results {
		if call := messages[at-len(results)-1].Calls[i]; !s.writes[call.Name] && s.outages.endedRead(call.ID, result) {
			continue
		}
		if want := messages[at-len(results)+i]; want.Role != "tool" || !strings.Contains(result, testkit.Encode(s.t, want.Content)) {
			s.t.Errorf("the model was sent %.300s, want %.300s", result, want.Content)
		}
	}
	if len(messages[at].Calls) == 0 {
		return Say(messages[at].Content)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.results = map[string]recordedMessage{}
	response := Call(Text(messages[at].Content))
	for i, call := range messages[at].Calls {
		s.results[s.callOf(call.Name, call.Arguments)], s.asked[s.callOf(call.Name, call.Arguments)] = messages[at+1+i], true
		use := Use(call.Name, testkit.Encode(s.t, call.Arguments))
		use.ToolUse.ID = call.ID
		response.Content = append(response.Content, use)
	}
	return response
}

type tally struct {
	sync.Mutex
	counts map[string]int
}

func (t *tally) add(name string, n int) {
	t.Lock()
	defer t.Unlock()
	t.counts[name] += n
}

// reaper kills workers and tools. A draw depends on the seed, the point and its count, not on how concurrent reads interleave.
type reaper struct {
	seed  uint64
	total *tally

	mu            sync.Mutex
	dice          map[rig.Point]*rand.Rand
	step, workers int
}

// workersInAStep is the most that are killed in one, since a run is meant to end when eight die in a row.
const workersInAStep = 7

func (r *reaper) reach(step int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if step != r.step {
		r.step, r.workers = step, 0
	}
}

func (r *reaper) kills(p rig.Point) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.dice[p] == nil {
		r.dice[p] = rand.New(rand.NewPCG(r.seed, uint64(crc32.ChecksumIEEE([]byte(p)))))
	}
	switch draw, inTool := r.dice[p].Float64(), p == rig.BeforeLedger || p == rig.AfterLedger; {
	case inTool && draw < 0.15:
	case draw < 0.04 && r.workers < workersInAStep:
		r.workers++
	default:
		return false
	}
	r.total.add("deaths "+string(p), 1)
	return true
}

func TestTauBenchRetail(t *testing.T) {
	t.Parallel()
	replayRetail(t, testkit.Stride(t), false)
}

// replayRetail replays the conversations while workers and tools die, and returns what it counted.
func replayRetail(t *testing.T, stride int, withOutages bool) map[string]int {
	tools := testkit.Decode[[]recordedTool](t, testkit.Read(t, testkit.Data(t, "taubench-retail/tools.json")))
	prompt := string(testkit.Read(t, testkit.Data(t, "taubench-retail/policy.md")))
	conversations := testkit.Lines[recordedConversation](t, testkit.Data(t, "taubench-retail/transcripts.jsonl"))
	total := &tally{counts: map[string]int{"tools": len(tools)}}

	t.Run("replay", func(t *testing.T) {
		for seed := 0; seed < len(conversations); seed += stride {
			conversation := conversations[seed]
			t.Run(conversation.ID, func(t *testing.T) {
				t.Parallel()
				s := &shop{t: t, asked: map[string]bool{}, byMarker: map[string]recordedMessage{}, writes: map[string]bool{}}
				if withOutages {
					s.outages = newOutages(uint64(seed), total)
				}
				replayTranscript(t, s, tools, prompt, conversation.Messages[1:], uint64(seed), total) // The first message is a fixed greeting.
			})
		}
	})
	for _, name := range slices.Sorted(maps.Keys(total.counts)) {
		t.Logf("%6d %s", total.counts[name], name)
	}
	if total.counts["writes dispatched"] == 0 || total.counts["deaths "+string(rig.BeforeLedger)] == 0 {
		t.Error("the replay made no write, or interrupted none")
	}
	if stride == 1 && (total.counts["conversations"] != 194 || total.counts["writes dispatched"] != 295) {
		t.Error("want 295 writes from 194 conversations")
	}
	return total.counts
}

func replayTranscript(t *testing.T, s *shop, recorded []recordedTool, prompt string, messages []recordedMessage, seed uint64, total *tally) {
	var tools []tool.Tool
	var names []string
	for _, r := range recorded {
		tools, names, s.writes[r.Name] = append(tools, s.tool(r)), append(names, r.Name), r.Kind == "write"
	}
	files := rig.Support(testkit.Encode(t, names), "personal_data: []") // The recorded model read addresses. The bounds are the defaults.
	files["support/prompt.md"] = prompt
	r := rig.New(t, rig.Config{Tools: tools, Files: files})
	reaper := &reaper{seed: seed, total: total, dice: map[rig.Point]*rand.Rand{}}
	respond := func(request Request) Response {
		reaper.reach(request.Step())
		return s.respond(messages, request)
	}
	r.Model.Respond(respond)
	if s.outages != nil {
		s.outages.inject(r, respond)
	}
	r.At(reaper.kills)

	var want []string
	wantEffects, effects := 0, 0
	for i, message := range messages {
		for j, call := range message.Calls {
			total.add("tool calls recorded", 1)
			if s.writes[call.Name] {
				want = append(want, s.callOf(call.Name, call.Arguments))
				if !messages[i+1+j].Failed {
					wantEffects++
				}
			}
		}
		if message.Role != "user" || i == len(messages)-1 { // The customer's goodbye has no recorded reply.
			continue
		}
		request := inConversation(fmt.Sprint(i))
		request.Input = message.Content
		r.Send(request) // Twice while it may be in progress, and again when it is done.
		view := r.Run(request)
		r.WantEnd(view, run.FinalAnswer, "")
		calls := len(r.Model.Requests())
		if diff := cmp.Diff(view, r.Run(request)); diff != "" || len(r.Model.Requests()) != calls {
			t.Errorf("a redelivery changed the answer or called the model:\n%s", diff)
		}
		effects += len(view.Effects)
		total.add("runs ended with final_answer", 1)
	}
	if diff := cmp.Diff(want, s.dispatched); diff != "" || effects != wantEffects || len(r.Queue.Dead()) > 0 {
		t.Errorf("%d effects listed, want %d; writes (-recorded +dispatched):\n%s", effects, wantEffects, diff)
	}
	total.add("conversations", 1)
	total.add("model calls", len(r.Model.Requests()))
	total.add("writes recorded", len(want))
	total.add("writes dispatched", len(s.dispatched))
	total.add("writes listed as effects", effects)
}

package notifier_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/sfn"

	"interlock/functions/approve/notifier"
	"interlock/internal/aws/stepfunctions"
	"interlock/internal/domain/run"
	"interlock/internal/domain/views"
	"interlock/internal/state/workflow"
	. "interlock/internal/test/converse"
	"interlock/internal/test/rig"
	"interlock/internal/test/slackapi"
	"interlock/internal/test/testkit"
)

const token = "secret-task-token"

// execution is a waiting run, whose approve function talks to a scripted Step Functions.
type execution struct {
	*rig.Rig
	t        *testing.T
	ref      workflow.Ref
	approval run.Approval
	seen     string
	// failure is the error that Step Functions answers with. stored is what was decided when each request came.
	failure string
	stored  []*run.Decision
}

func start(t *testing.T) *execution {
	e := &execution{Rig: rig.New(t, rig.Config{Files: map[string]string{"slack.yaml": slackapi.Settings}}), t: t}
	e.Model.Play(Call(rig.Refund("pi_chair", 24000)))
	e.approval = e.WantWaiting(e.Run(rig.Request("a")))
	e.ref = workflow.Ref{Tenant: "shop", RunID: e.approval.RunID, ApprovalID: e.approval.ID}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		decision, _ := e.Approve.Decisions.Get(r.Context(), e.approval.ID)
		e.stored = append(e.stored, decision)
		if e.failure != "" {
			w.WriteHeader(http.StatusBadRequest)
		}
		_, _ = io.WriteString(w, fmt.Sprintf(`{"__type":%q,"message":%q}`, e.failure, token))
	}))
	t.Cleanup(server.Close)
	e.Approve.Workflow = stepfunctions.New(sfn.NewFromConfig(testkit.AWS(server.URL)), "arn", e.Approve.Cards)
	shown, err := e.Approve.Handle(t.Context(), notifier.Event{Approval: &e.ref})
	testkit.Must(t, err)
	if shown.Done || shown.Seconds < 86000 || shown.Seconds > 86406 {
		t.Fatalf("the first step gave %+v", shown.Progress)
	}
	e.seen = shown.Seen
	return e
}

func (e *execution) await() error {
	_, err := e.Approve.Handle(e.t.Context(), notifier.Event{Approval: &e.ref, Token: token, Seen: e.seen})
	return err
}

func (e *execution) approve() {
	_, err := e.Approve.Decide(e.t.Context(), rig.Approver(1), e.approval.ID, views.Ballot{Choice: run.Approve, Digest: e.approval.Digest})
	testkit.Must(e.t, err)
}

func TestF22TheDecisionIsStoredBeforeTheTokenIsAnswered(t *testing.T) {
	t.Parallel()
	for _, failure := range []string{"", "TaskTimedOut", "TaskDoesNotExist", "InvalidToken", "AccessDeniedException"} {
		t.Run("and stands if Step Functions says "+failure, func(t *testing.T) {
			e := start(t)
			testkit.Must(t, e.await())
			e.failure = failure
			e.approve()
			e.approve()
			e.Settle(e.ref.RunID)
			if len(e.stored) < 2 || slices.Contains(e.stored, nil) { // The SDK retries InvalidToken.
				t.Errorf("the token was answered when the decision was %v", e.stored)
			}
			e.WantRefunds(1, 1)
			if err := e.await(); (err != nil) != (failure == "AccessDeniedException") || strings.Contains(fmt.Sprint(err), token) {
				t.Errorf("answering it again gave %v", err)
			}
		})
	}
}

func TestF22ADecisionThatBeatsTheTokenIsNotLost(t *testing.T) {
	t.Parallel()
	e := start(t)
	e.approve()
	testkit.Must(t, e.await())
	if len(e.stored) != 1 {
		t.Errorf("the token was answered %d times", len(e.stored))
	}
}

func TestF22AnsweringTheTokenApprovesNothing(t *testing.T) {
	t.Parallel()
	e := start(t)
	testkit.Must(t, e.await())
	testkit.Must(t, e.Approve.Workflow.Nudge(t.Context(), e.ref))
	testkit.Must(t, e.Queue.Wake(t.Context(), e.ref.RunID))
	e.WantWaiting(e.Settle(e.ref.RunID))
}

func TestF22NobodyIsShownTheToken(t *testing.T) {
	t.Parallel()
	e := start(t)
	testkit.Must(t, e.await())
	customer := rig.Request("").Actor
	shown := e.Want(rig.Approver(1), "GET /v1/approvals", "", "", 200, e.approval.ID)
	shown = append(shown, e.Want(rig.Approver(1), "GET /v1/approvals/"+e.approval.ID, "", "", 200, `"card"`)...)
	e.approve()
	e.Settle(e.ref.RunID)
	shown = append(shown, e.Want(customer, "GET /v1/runs/"+e.ref.RunID+"/events", "", "", 200, e.approval.ID)...)
	if all := string(shown) + testkit.Encode(t, e.Slack.Messages()) + e.Model.Last().Prose(); strings.Contains(all, token) {
		t.Errorf("the token is in %s", all)
	}
	e.Want(customer, "GET /v1/approvals/"+e.approval.ID, "", "", 403, "not_an_approver")
}

func TestStartingTwiceIsHarmless(t *testing.T) {
	t.Parallel()
	e := start(t)
	e.failure = "ExecutionAlreadyExists"
	testkit.Must(t, e.Approve.Workflow.Start(t.Context(), e.ref))
	e.failure = "ExecutionLimitExceeded"
	if e.Approve.Workflow.Start(t.Context(), e.ref) == nil {
		t.Error("a refusal passed for a start")
	}
}

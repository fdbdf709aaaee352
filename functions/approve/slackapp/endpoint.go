package slackapp

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/slack-go/slack"

	"interlock/shared/fault"
)

const (
	// Route is where Slack posts.
	Route = "POST /slack/interactions"

	maxBodyBytes = 1 << 20
	// answerWithin leaves a cold start and the wake-ups room in Slack's 3 seconds.
	answerWithin = 2 * time.Second
)

// Handler serves Route. With a nil app it says that there is no Slack.
func Handler(a *App) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc(Route, func(w http.ResponseWriter, r *http.Request) {
		if a == nil {
			respond(w, http.StatusNotFound, fault.New(fault.NotFound, "slack_not_configured", "Slack is not set up here"))
			return
		}
		ctx, cancel := context.WithTimeout(r.Context(), answerWithin)
		defer cancel()
		switch answer, err := a.serve(ctx, r); {
		case err != nil:
			cause := fault.From(err)
			a.Log.Warn("Slack request refused", "code", cause.Code)
			respond(w, statusOf(cause), cause)
		case answer != nil:
			respond(w, http.StatusOK, answer)
		}
	})
	return mux
}

func (a *App) serve(ctx context.Context, r *http.Request) (*slack.ViewSubmissionResponse, error) {
	body, err := io.ReadAll(http.MaxBytesReader(nil, r.Body, maxBodyBytes))
	if err != nil {
		return nil, fault.New(fault.Validation, "unreadable_body", "the body is broken, or over %d bytes", maxBodyBytes)
	}
	credentials, err := a.Credentials(ctx)
	if err != nil {
		return nil, err
	}
	if err := verify(r.Header, body, credentials.SigningSecret); err != nil {
		return nil, err
	}
	var payload slack.InteractionCallback
	if form, err := url.ParseQuery(string(body)); err != nil || json.Unmarshal([]byte(form.Get("payload")), &payload) != nil {
		return nil, fault.New(fault.Validation, "malformed_payload", `the body must be a form whose "payload" is JSON`)
	}
	i := interaction{App: a, api: credentials.Client(a.URL), InteractionCallback: &payload}
	if err := i.admit(ctx); err != nil {
		return nil, err
	}
	return i.handle(ctx)
}

// verify goes by the bytes that were sent, since encoding the form again could change them.
func verify(header http.Header, body []byte, secret string) error {
	verifier, err := slack.NewSecretsVerifier(header, secret)
	if err == nil {
		_, _ = verifier.Write(body) // A hash never fails a write.
		err = verifier.Ensure()
	}
	switch {
	case errors.Is(err, slack.ErrExpiredTimestamp):
		return fault.New(fault.Usage, fault.CodeUnauthenticated, "the request was signed more than 5 minutes from now")
	case err != nil:
		return fault.New(fault.Usage, fault.CodeUnauthenticated, "the request is not signed with the app's secret")
	default:
		return nil
	}
}

func statusOf(cause *fault.Error) int {
	switch {
	case cause.Code == fault.CodeUnauthenticated:
		return http.StatusUnauthorized
	case cause.Category == fault.Usage:
		return http.StatusForbidden
	case cause.Category == fault.Validation:
		return http.StatusBadRequest
	default:
		return http.StatusServiceUnavailable
	}
}

func respond[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // Slack may have gone.
}

// admit refuses a request that is for another workspace, or from an outsider in a shared channel.
func (i interaction) admit(ctx context.Context) error {
	outsider := fault.New(fault.Usage, "wrong_workspace", "the request is from another workspace")
	home, organisation := i.User.TeamID, i.Team.EnterpriseID
	switch {
	case i.Team.ID != i.Settings.Workspace:
		return outsider
	case home == "", home == i.Settings.Workspace, home == organisation:
		return nil
	case organisation == "" && i.Enterprise.ID == "":
		return outsider
	}
	// On Enterprise Grid a member's home can be any of their workspaces, and the request does not say whose that is.
	member, err := i.api.GetUserInfoContext(ctx, i.User.ID)
	if err != nil {
		switch CodeOf(err) {
		case "user_not_found", "user_not_visible":
			return outsider
		case "missing_scope":
			return fault.New(fault.Infrastructure, "missing_scope", "on Enterprise Grid the app needs the scope users:read")
		default:
			return fault.New(fault.Infrastructure, "member_unknown", "Slack did not say whose member this is")
		}
	}
	if !belongs(member.Enterprise, organisation, i.Settings.Workspace) {
		return outsider
	}
	return nil
}

func belongs(member slack.EnterpriseUser, organisation, workspace string) bool {
	return (organisation != "" && member.EnterpriseID == organisation) || slices.Contains(member.Teams, workspace)
}

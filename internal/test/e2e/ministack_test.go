//go:build e2e

package e2e

import (
	"bytes"
	"encoding/xml"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"interlock/internal/aws/signed"
	"interlock/internal/test/emulation"
	"interlock/internal/test/testkit"
)

const account = "000000000000"

// awsCall is a request that a function made, with the access key of its role.
type awsCall struct {
	key, service, target, method, path string
	body                               []byte
}

// ministack is the emulator, with its IAM enforcement on, behind a front that every client and function is pointed at.
type ministack struct {
	*testing.T
	url string
	// bridged serves the paths of the services that the emulator lacks.
	bridged *http.ServeMux

	mu    sync.Mutex
	calls []awsCall
	// loseWakeUp has the front refuse the next wake-up.
	loseWakeUp atomic.Bool
}

var credentialScope = regexp.MustCompile(`Credential=(\w+)/\d+/[\w-]+/([\w-]+)/`)

// startMinistack passes its environment on to the functions.
func startMinistack(t *testing.T, env ...string) *ministack {
	m := &ministack{T: t, bridged: http.NewServeMux()}
	m.url = serve(t, m)
	m.bridged.Handle("/", emulation.Start(t, append(env, "AUTH=true", "AWS_ENDPOINT_URL="+m.url)...))
	return m
}

func (m *ministack) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // The emulator refuses one that was cut short.
	r.Body = io.NopCloser(bytes.NewReader(body))
	if scope := credentialScope.FindStringSubmatch(r.Header.Get("Authorization")); scope != nil && strings.HasPrefix(scope[1], "ASIA") {
		_, target, _ := strings.Cut(r.Header.Get("X-Amz-Target"), ".")
		if target == "SendMessage" && m.loseWakeUp.CompareAndSwap(true, false) {
			http.Error(w, `{"__type":"AccessDenied"}`, http.StatusBadRequest)
			return
		}
		m.mu.Lock()
		m.calls = append(m.calls, awsCall{key: scope[1], service: scope[2], target: target, method: r.Method, path: r.URL.Path, body: body})
		m.mu.Unlock()
		if scope[2] == "ses" { // The emulator checks SendEmail against "*", not its identity, so that is left to the simulation.
			r.Header.Set("Authorization", strings.Replace(r.Header.Get("Authorization"), scope[1], "test", 1))
		}
	}
	m.bridged.ServeHTTP(w, r)
}

func (m *ministack) seen() []awsCall {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.calls)
}

// post calls a service whose SDK client only this test would need.
func (m *ministack) post(service, target, contentType, body string) []byte {
	m.Helper()
	request, err := http.NewRequestWithContext(m.Context(), http.MethodPost, m.url, strings.NewReader(body))
	testkit.Must(m, err)
	request.Header.Set("Content-Type", contentType)
	if target != "" {
		request.Header.Set("X-Amz-Target", target)
	}
	response, err := signed.Client(testkit.AWS(m.url), service).Do(request)
	testkit.Must(m, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		m.Fatalf("%s %s %s: %s %s", service, target, body, response.Status, answer)
	}
	return answer
}

// iam takes an action, and then its parameters as Name=value.
func iam[Result any](m *ministack, action string, parameters ...string) (result Result) {
	m.Helper()
	testkit.Must(m, xml.Unmarshal(m.post("iam", "", "application/x-www-form-urlencoded", "Version=2010-05-08&Action="+action+"&"+strings.Join(parameters, "&")), &result))
	return result
}

// user is an IAM user, with the environment that signs in as it.
type user struct {
	id  string
	env []string
}

func (m *ministack) newUser(name string) user {
	created := iam[struct {
		ID string `xml:"CreateUserResult>User>UserId"`
	}](m, "CreateUser", "UserName="+name)
	key := iam[struct {
		ID     string `xml:"CreateAccessKeyResult>AccessKey>AccessKeyId"`
		Secret string `xml:"CreateAccessKeyResult>AccessKey>SecretAccessKey"`
	}](m, "CreateAccessKey", "UserName="+name)
	return user{created.ID, []string{"AWS_ACCESS_KEY_ID=" + key.ID, "AWS_SECRET_ACCESS_KEY=" + key.Secret}}
}

// eventually has a limit only so that a broken stack fails rather than hangs.

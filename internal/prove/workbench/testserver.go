package workbench

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"

	"interlock/internal/base/digest"
	"interlock/internal/declared"
	"interlock/internal/declared/template"
	"interlock/internal/local/scenario"
	"interlock/internal/local/testserver"
	"interlock/internal/local/toolhost"
	"interlock/shared/contract"
	"interlock/shared/tool"
)

// A test server cannot be made afresh, so benches take turns on it, and each has downstream keys and a $trial of its own.
const (
	// generationsPerTurn is more than any trial uses, and turns is as many as the eight digits of a generation have room for.
	generationsPerTurn = 20
	turns              = 5_000_000
)

// realServer is a subject's test server, with a client that goes straight to it.
type realServer struct {
	testserver.Server
	client declared.Server
	dir    string
}

// openServer leaves the server running until the context ends.
func (s Subject) openServer(ctx context.Context, dir string) (*realServer, error) {
	var log transcript
	server, err := testserver.Open(ctx, s.Project, *s.scenario.TestServer, dir, &log)
	if err != nil {
		return nil, fmt.Errorf("%w\n%s", err, log.String())
	}
	context.AfterFunc(ctx, func() { _ = server.Close() }) // Nobody is left to tell.
	getenv := scenario.Getenv(toolhost.SandboxEnv(s.Project.Env, s.Catalog, s.scenario, server.URL.String()))
	keys := credentials.NewStaticCredentialsProvider(getenv("AWS_ACCESS_KEY_ID"), getenv("AWS_SECRET_ACCESS_KEY"), getenv("AWS_SESSION_TOKEN"))
	env := tool.Env{
		Getenv: getenv, AWS: aws.Config{Region: getenv("AWS_REGION"), Credentials: keys},
		ReadSecret: func(_ context.Context, name string) (string, error) { return getenv(name), nil },
	}
	return &realServer{Server: server, client: declared.Connect(env, s.scenario.Declared.Server), dir: dir}, nil
}

// takeTurn waits for the server, which a test in another process may have. The lock's file counts the turns.
func (s *realServer) takeTurn() (turn int, release func() error, err error) {
	name := filepath.Join(os.TempDir(), fmt.Sprintf("interlock-%d-%s.turn", os.Getuid(), digest.Of(s.URL.Host)))
	if _, err := os.Stat(s.dir); err == nil { // It was started here.
		name = s.dir + ".turn"
	}
	file, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE|syscall.O_NOFOLLOW, 0o600)
	if err != nil {
		return 0, nil, err
	}
	err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX)
	if _, unread := fmt.Fscan(file, &turn); unread != nil {
		turn = rand.IntN(turns) // Other machines may use the server too.
	}
	turn = (turn + 1) % turns
	_, writeErr := file.WriteAt(fmt.Appendf(nil, "%-10d", turn), 0)
	if err := errors.Join(err, writeErr); err != nil {
		return 0, nil, errors.Join(err, file.Close())
	}
	return turn, file.Close, nil
}

// useTestServer takes the bench's turn, sets the server up for it, and fills in its calls.
func (b *Bench) useTestServer(ctx context.Context) (t *tally, firstGeneration int, err error) {
	server, err := b.server()
	if err != nil {
		return nil, 0, err
	}
	turn, release, err := server.takeTurn()
	if err != nil {
		return nil, 0, err
	}
	b.closers = append(b.closers, release)
	scope := template.Scope{"trial": "t" + strconv.Itoa(turn), "dir": server.dir}
	for i, request := range b.scenario.TestServer.Setup {
		err := withinTimeout(ctx, func(ctx context.Context) (err error) {
			scope["setup"], err = server.client.Send(ctx, request, scope)
			return err
		})
		if err != nil {
			return nil, 0, fmt.Errorf("request %d of the test server's setup: %w", i+1, err)
		}
	}
	b.Call, err = b.Call.Fill(scope)
	b.Before = slices.Clone(b.Before)
	for i := 0; i < len(b.Before) && err == nil; i++ {
		b.Before[i], err = b.Before[i].Fill(scope)
	}
	if err != nil {
		return nil, 0, fmt.Errorf("the scenario's call: %w", err)
	}
	t = &tally{ctx: ctx, subject: b.Subject, server: server, scope: scope, answers: map[string]string{}}
	t.counted, err = t.count()
	return t, turn * generationsPerTurn, err
}

func withinTimeout(ctx context.Context, do func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, contract.MaxTimeout)
	defer cancel()
	return do(ctx)
}

// Where says what a subject's effects reach, if that is no sandbox.
func (s Subject) Where() string {
	switch server := s.scenario.TestServer; {
	case server == nil:
		return ""
	case server.Command != nil:
		return strings.Trim(fmt.Sprint(server.Command), "[]")
	default:
		return server.URL
	}
}

// Package testkit holds what tests in several packages need.
package testkit

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"

	"interlock/internal/local/bolt"
)

// Data returns the path of a public recording, or skips the test if INTERLOCK_DATA is not set.
func Data(t testing.TB, name string) string {
	t.Helper()
	root := os.Getenv("INTERLOCK_DATA")
	if root == "" {
		t.Skipf("INTERLOCK_DATA is not set, so there is no %s to test on", name)
	}
	return filepath.Join(root, name)
}

// Must fails the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Read returns a file's content.
func Read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	Must(t, err)
	return data
}

// Decode parses JSON.
func Decode[T any](t testing.TB, data []byte) (value T) {
	t.Helper()
	if err := json.Unmarshal(data, &value); err != nil {
		t.Fatalf("%v in %.300s", err, data)
	}
	return value
}

// Encode writes JSON.
func Encode[T any](t testing.TB, value T) string {
	t.Helper()
	data, err := json.Marshal(value)
	Must(t, err)
	return string(data)
}

// Lines parses a file of JSON lines.
func Lines[T any](t testing.TB, path string) (values []T) {
	t.Helper()
	for line := range bytes.Lines(Read(t, path)) {
		values = append(values, Decode[T](t, line))
	}
	return values
}

// DB opens an empty embedded store.
func DB(t testing.TB) *bolt.DB {
	t.Helper()
	db, err := bolt.OpenScratch(filepath.Join(t.TempDir(), "test.db"))
	Must(t, err)
	t.Cleanup(func() { Must(t, db.Close()) })
	return db
}

// AWS points SDK clients at a loopback server, with dummy credentials. It reads no environment.
func AWS(url string) aws.Config {
	return aws.Config{Region: "us-east-1", BaseEndpoint: &url, Credentials: credentials.NewStaticCredentialsProvider("test", "test", "")}
}

// Env is the whole environment of a child process, which keeps it on loopback.
func Env(extra ...string) []string {
	return append([]string{
		"AWS_EC2_METADATA_DISABLED=true", "AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test", "AWS_REGION=us-east-1",
		"AWS_ENDPOINT_URL=http://127.0.0.1:1", "TMPDIR=" + os.TempDir(),
		"GORACE=atexit_sleep_ms=0", // Or a test binary that plays the CLI would take a second to exit.
	}, extra...)
}

// Stride is how far a long test steps through its inputs: 1, or with -short 10, which it logs.
// make test takes the sample, and make prove runs the whole.
func Stride(t testing.TB) int {
	t.Helper()
	caller, _, _, _ := runtime.Caller(1)
	test, _, _ := strings.Cut(t.Name(), "/")
	if !strings.Contains(runtime.FuncForPC(caller).Name(), test) {
		t.Fatalf("call Stride in the body of %s, where make prove looks for it", test)
	}
	if !testing.Short() {
		return 1
	}
	t.Log("with -short, this covers a tenth of what make prove does")
	return 10
}

// Eventually waits for something to hold.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never came about that %s", what)
		}
	}
}

// InCheckout returns the path of a file that is given from the root of the checkout.
func InCheckout(t testing.TB, name string) string {
	dir, err := os.Getwd()
	Must(t, err)
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return filepath.Join(dir, name)
}

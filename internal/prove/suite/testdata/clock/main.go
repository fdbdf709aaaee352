// Command clock is a read tool and its sandbox, written from docs/tool-wire-format.md with nothing
// of the kit's, as one in another language would be.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"slices"
	"time"
)

func main() {
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(0)
	}()
	if len(os.Args) > 1 {
		log.Fatal(sandbox())
	}
	api := "http://" + os.Getenv("AWS_LAMBDA_RUNTIME_API") + "/2018-06-01/runtime/invocation/"
	for {
		next, err := http.Get(api + "next")
		if err != nil {
			log.Fatal(err)
		}
		var r request
		if err := json.NewDecoder(next.Body).Decode(&r); err != nil {
			log.Fatal(err)
		}
		if _, err := http.Post(api+next.Header.Get("Lambda-Runtime-Aws-Request-Id")+"/response", "application/json", bytes.NewBufferString(answer(r))); err != nil {
			log.Fatal(err)
		}
	}
}

type request struct {
	Actor struct {
		Tenant string
		Roles  []string
	}
	Arguments json.RawMessage
}

func reject(code, class string) string {
	return fmt.Sprintf(`{"status": "REJECTED", "error": {"category": "usage", "code": %q, "retry_class": %q, "safe_message": "no"}}`, code, class)
}

func answer(r request) string {
	if r.Actor.Tenant != "shop" || !slices.Contains(r.Actor.Roles, "clerk") {
		return reject("not_permitted", "NON_RETRYABLE")
	}
	if string(r.Arguments) != "{}" {
		return reject("invalid_arguments", "NON_RETRYABLE")
	}
	response, err := (&http.Client{Timeout: time.Second}).Get(os.Getenv("CLOCK_URL") + "/time")
	if err != nil || response.StatusCode != http.StatusOK {
		return reject("unavailable", "RETRYABLE")
	}
	text, _ := io.ReadAll(response.Body)
	return fmt.Sprintf(`{"status": "SUCCEEDED", "output": %q}`, text)
}

func sandbox() error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	mux := http.NewServeMux()
	for pattern, body := range map[string]string{"GET /time": "noon", "GET /sandbox/effects": "[]", "POST /sandbox/forget-keys": ""} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) })
	}
	fmt.Println("http://" + listener.Addr().String())
	return http.Serve(listener, mux)
}

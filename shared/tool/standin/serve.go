package standin

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"

	"interlock/internal/base/loopback"
)

// Serve is a sandbox's process: it prints its URL, and serves until its input ends.
func Serve[S System](open func(dir string) (S, error), dir string, stdin io.Reader, stdout io.Writer) error {
	system, err := open(dir)
	if err != nil {
		return err
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+EffectsPath, func(w http.ResponseWriter, _ *http.Request) { Reply(w, http.StatusOK, system.Effects()) })
	mux.HandleFunc("POST "+ForgetKeysPath, func(http.ResponseWriter, *http.Request) { system.ForgetKeys() })
	mux.HandleFunc("POST "+SeedPath, func(w http.ResponseWriter, r *http.Request) { seed(w, r, system) })
	mux.Handle("/", system)
	server, err := loopback.Serve("127.0.0.1:0", mux)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(stdout, server.URL())
	if err == nil {
		_, err = io.Copy(io.Discard, stdin)
	}
	return errors.Join(err, server.Close())
}

func seed(w http.ResponseWriter, r *http.Request, system System) {
	given, err := io.ReadAll(r.Body)
	if seeder, can := system.(Seeder); !can {
		err = errors.New("it has no method Seed")
	} else if err == nil {
		err = seeder.Seed(given)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	}
}

// Reply answers with JSON.
func Reply[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // The client may have gone.
}

// Read decodes a request's JSON. If it cannot, it has answered 400.
func Read[T any](w http.ResponseWriter, r *http.Request) (body T, ok bool) {
	if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
		Reply(w, http.StatusBadRequest, map[string]string{"message": err.Error()})
		return body, false
	}
	return body, true
}

// Relay sends an answer that was held back.
func Relay(w http.ResponseWriter, answer *httptest.ResponseRecorder) {
	maps.Copy(w.Header(), answer.Header())
	w.WriteHeader(answer.Code)
	_, _ = answer.Body.WriteTo(w) // The client may have gone.
}

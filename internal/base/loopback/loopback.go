// Package loopback serves HTTP to this machine alone.
package loopback

import (
	"crypto/rand"
	"crypto/subtle"
	"net"
	"net/http"
	"strings"
	"time"

	"interlock/shared/fault"
)

// Server is a running HTTP server.
type Server struct {
	// Address is host and port, followed by the secret path if there is one.
	Address string
	server  *http.Server
}

// URL is where the handler's root is.
func (s *Server) URL() string { return "http://" + s.Address }

// Close stops the server and breaks its connections.
func (s *Server) Close() error { return s.server.Close() }

// Serve listens on a loopback address, and refuses any other.
func Serve(address string, handler http.Handler) (*Server, error) {
	if host, _, err := net.SplitHostPort(address); err != nil || !isLocal(host) {
		return nil, fault.New(fault.Usage, "not_loopback",
			"cannot listen on %q: callers are taken at their word here, so it must be a loopback address such as 127.0.0.1:8080", address)
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	s := &Server{Address: listener.Addr().String(), server: &http.Server{ReadHeaderTimeout: 10 * time.Second}}
	s.server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// A web page can point its own name at 127.0.0.1.
		if host, _, err := net.SplitHostPort(r.Host); !isLocal(r.Host) && (err != nil || !isLocal(host)) {
			http.Error(w, "the Host header must be a loopback address", http.StatusMisdirectedRequest)
			return
		}
		handler.ServeHTTP(w, r)
	})
	go func() { _ = s.server.Serve(listener) }() // It ends with Close.
	return s, nil
}

// ServePrivately serves on a free port under a secret path, which keeps other local users out.
func ServePrivately(handler http.Handler) (*Server, error) {
	token := rand.Text()
	s, err := Serve("127.0.0.1:0", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		given, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		if subtle.ConstantTimeCompare([]byte(given), []byte(token)) != 1 {
			http.NotFound(w, r)
			return
		}
		http.StripPrefix("/"+token, handler).ServeHTTP(w, r)
	}))
	if err == nil {
		s.Address += "/" + token
	}
	return s, err
}

func isLocal(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

// Package oneshot has net/http send a request at most once, and tells a request
// that never left from one whose answer was lost.
package oneshot

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
)

// Restrict gives each request a new HTTP/1.1 connection. A pooled one may have been closed by the server, which
// looks like a lost answer. And net/http resends on a reused connection that breaks, or an HTTP/2 stream that is reset.
func Restrict(t *http.Transport) {
	t.DisableKeepAlives = true
	t.Protocols = new(http.Protocols)
	t.Protocols.SetHTTP1(true)
	if t.TLSClientConfig != nil {
		t.TLSClientConfig.NextProtos = nil // A transport that was cloned already offers HTTP/2 here.
	}
}

// Client follows no redirect. Its transport is restricted, and reports failures as Send does.
func Client() *http.Client {
	t := &http.Transport{Proxy: http.ProxyFromEnvironment}
	Restrict(t)
	// The hook goes inside, so that the client's owner still has an *http.Transport to give a private CA to.
	t.RegisterProtocol("http", hook{t})
	t.RegisterProtocol("https", hook{t})
	return &http.Client{Transport: t, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

type hook struct{ transport *http.Transport }

func (h hook) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Context().Value(h) != nil {
		return nil, http.ErrSkipAltProtocol
	}
	return Send(request.WithContext(context.WithValue(request.Context(), h, true)), h.transport.RoundTrip)
}

// Send reports any failure to get a connection as a failed dial, be it of DNS, a proxy, TLS or a deadline.
func Send(request *http.Request, send func(*http.Request) (*http.Response, error)) (*http.Response, error) {
	var wanted, connected atomic.Bool
	trace := &httptrace.ClientTrace{
		GetConn: func(string) { wanted.Store(true) },
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	}
	response, err := send(request.WithContext(httptrace.WithClientTrace(request.Context(), trace)))
	if err != nil && wanted.Load() && !connected.Load() && !Unsent(err) {
		return nil, &net.OpError{Op: "dial", Err: err}
	}
	return response, err
}

// Unsent reports whether an error came before there was a connection to send on.
func Unsent(err error) bool {
	failure, ok := errors.AsType[*net.OpError](err)
	return (ok && (failure.Op == "dial" || failure.Op == "proxyconnect")) || WrongPeer(err)
}

// WrongPeer reports whether TLS showed the server not to be the one that the settings describe.
func WrongPeer(err error) bool {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	header, garbled := errors.AsType[tls.RecordHeaderError](err)
	return untrusted || (garbled && header.Conn != nil) || errors.Is(err, http.ErrSchemeMismatch) // Only the first record has a Conn.
}

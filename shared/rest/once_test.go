package rest_test

import (
	"crypto/tls"
	"encoding/binary"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"interlock/shared/rest"
	"interlock/shared/tool"
)

// resetStreams speaks enough HTTP/2 to take a request and then reset its stream with PROTOCOL_ERROR.
func resetStreams(conn net.Conn, took func()) {
	const headers, reset, settings, protocolError = 1, 3, 4, 1
	_, _ = io.CopyN(io.Discard, conn, int64(len("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n")))
	_, _ = conn.Write([]byte{0, 0, 0, settings, 0, 0, 0, 0, 0})
	frame := make([]byte, 9)
	for {
		if _, err := io.ReadFull(conn, frame); err != nil {
			return
		}
		_, _ = io.CopyN(io.Discard, conn, int64(binary.BigEndian.Uint32(frame)>>8))
		if frame[3] == headers {
			took()
			_, _ = conn.Write([]byte{0, 0, 4, reset, 0, frame[5], frame[6], frame[7], frame[8], 0, 0, 0, protocolError})
		}
	}
}

func TestAWriteIsNotResentAfterAStreamReset(t *testing.T) {
	t.Parallel()
	var writes atomic.Int32
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { writes.Add(1) }))
	server.TLS = &tls.Config{NextProtos: []string{"h2", "http/1.1"}}
	server.Config.TLSNextProto = map[string]func(*http.Server, *tls.Conn, http.Handler){
		"h2": func(_ *http.Server, conn *tls.Conn, _ http.Handler) { resetStreams(conn, func() { writes.Add(1) }) },
	}
	server.StartTLS()
	defer server.Close()

	client := rest.Once()
	client.Timeout = 3 * time.Second
	transport := client.Transport.(*http.Transport)
	transport.TLSClientConfig = &tls.Config{RootCAs: server.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs}
	transport.ForceAttemptHTTP2 = true // As it would be, but for the line above.
	response, err := client.Post(server.URL, "text/plain", strings.NewReader("pay"))
	if err == nil {
		_ = response.Body.Close()
	}
	if writes.Load() != 1 {
		t.Errorf("the write arrived %d times (%v)", writes.Load(), err)
	}
}

func TestAFailureBeforeTheRequestProvesThatNothingWasSent(t *testing.T) {
	t.Parallel()
	start := func(begin func(*httptest.Server), onConn func(net.Conn, http.ConnState)) *url.URL {
		server := httptest.NewUnstartedServer(http.NotFoundHandler())
		server.Config.ErrorLog = log.New(io.Discard, "", 0)
		server.Config.ConnState = onConn
		begin(server)
		t.Cleanup(server.Close)
		return &url.URL{Scheme: "http", Host: server.Listener.Addr().String()}
	}
	untrusted := start((*httptest.Server).StartTLS, nil)
	plain := start((*httptest.Server).Start, nil)
	hangsUp := start((*httptest.Server).Start, func(conn net.Conn, _ http.ConnState) { _ = conn.Close() })
	closed := start(func(s *httptest.Server) { _ = s.Listener.Close() }, nil)

	for name, c := range map[string]struct{ server, proxy *url.URL }{
		"an unknown certificate":   {untrusted, nil},
		"a port with no TLS":       {plain, nil},
		"a broken handshake":       {hangsUp, nil},
		"a proxy that is down":     {untrusted, closed},
		"a proxy that will not go": {untrusted, plain},
	} {
		client := rest.Once()
		client.Transport.(*http.Transport).Proxy = http.ProxyURL(c.proxy)
		response, err := client.Post("https://"+c.server.Host, "text/plain", strings.NewReader("pay"))
		if err == nil {
			_ = response.Body.Close()
		}
		if got := proves(tool.Unsent(err)); got != "RETRYABLE downstream_unreachable 0" {
			t.Errorf("%s: %v proves %q", name, err, got)
		}
	}
}

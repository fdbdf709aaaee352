package testkit

import (
	"net/http"
	"sync"
)

// ClosesIdle plays a service that has closed every idle connection before the client could notice:
// a second request on a connection is never handled.
func ClosesIdle(handler http.Handler) http.Handler {
	var used sync.Map
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, reused := used.Swap(r.RemoteAddr, true); reused {
			panic(http.ErrAbortHandler)
		}
		handler.ServeHTTP(w, r)
	})
}

// Package chat is a chat page that uses only the public routes. interlock dev serves it, and the other files here are all that a copy needs.
package chat

import (
	"embed"
	"encoding/json"
	"net/http"
)

//go:embed *.html *.css *.js
var files embed.FS

// Settings is the page's settings.json.
type Settings struct {
	// API is empty for the page's own origin.
	API   string `json:"api"`
	Label string `json:"label"`
	// Agents are those that the user can choose from. The first is the default.
	Agents []Agent `json:"agents"`
}

// Agent is a name, and the headers that say who talks to it.
type Agent struct {
	Name    string            `json:"name"`
	Headers map[string]string `json:"headers"`
}

// Handler serves the page.
func Handler(settings Settings) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(files))
	mux.HandleFunc("GET /settings.json", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(settings) // The client may have gone.
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src 'self'; connect-src 'self' "+settings.API+"; img-src data:; frame-ancestors 'none'; base-uri 'none'")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		mux.ServeHTTP(w, r)
	})
}

package routes

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/rs/cors"

	"interlock/shared/client/api"
	"interlock/shared/fault"
)

// AllowOrigins lets the pages of some origins call a handler. It allows no cookie, and takes no wildcard.
func AllowOrigins(next http.Handler, origins []string) (http.Handler, error) {
	var allowed []string
	for _, origin := range origins {
		origin = strings.TrimSuffix(strings.TrimSpace(origin), "/")
		if origin == "" {
			continue
		}
		parsed, err := url.Parse(origin)
		if err != nil || parsed.Host == "" || !strings.EqualFold(origin, parsed.Scheme+"://"+parsed.Host) || strings.Contains(origin, "*") {
			return nil, fault.New(fault.Usage, fault.CodeInvalidField, "%.200q is not an origin, such as https://shop.example.com, with no path and no wildcard", origin)
		}
		allowed = append(allowed, strings.TrimSuffix(origin, map[string]string{"http": ":80", "https": ":443"}[parsed.Scheme])) // As a browser sends it.
	}
	if len(allowed) == 0 { // To the library, that would mean every origin.
		return next, nil
	}
	return cors.New(cors.Options{
		AllowedOrigins: allowed, AllowedMethods: []string{http.MethodGet, http.MethodPost}, MaxAge: 7200, ExposedHeaders: []string{"Retry-After"},
		AllowedHeaders: []string{"Accept", "Authorization", "Content-Type", "Idempotency-Key", "Last-Event-ID", api.ActorHeader},
	}).Handler(next), nil
}

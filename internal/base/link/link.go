// Package link finds, compares and defuses the links in a text. It does no I/O.
package link

import (
	"cmp"
	"net/url"
	"strings"

	"interlock/internal/base/pattern"
)

var hostName = pattern.Lazy(`^[\pL\pM\pN_-][\pL\pM\pN._-]*$`)

// URL is a web address, in the one form that all its spellings share.
type URL struct {
	// Scheme is empty if none was written.
	Scheme string
	// Host has no port, and Location is all that follows the scheme.
	Host, Location string
}

// Parse reads a whole text as an HTTP address, whose scheme may be left out.
// It refuses one with a user's name, which is a way to disguise the host.
func Parse(text string) (URL, bool) {
	if !strings.Contains(strings.SplitN(text, "?", 2)[0], "://") {
		text = "//" + text
	}
	u, err := url.Parse(text)
	if err != nil || u.User != nil || !hostName().MatchString(u.Hostname()) || strings.ContainsAny(text, " \\") {
		return URL{}, false
	}
	usualPort, web := map[string]string{"": "", "http": ":80", "https": ":443"}[u.Scheme]
	rest := url.URL{Path: cmp.Or(u.Path, "/"), RawPath: u.RawPath, RawQuery: u.RawQuery, Fragment: u.Fragment}
	authority := strings.TrimSuffix(strings.ToLower(u.Host), usualPort)
	return URL{Scheme: u.Scheme, Host: strings.ToLower(u.Hostname()), Location: authority + rest.String()}, web
}

// Hosts are names such as help.example.com. *.example.com is every name under one, and * is every name.
type Hosts []string

// Valid reports whether a text can be one of some Hosts.
func Valid(host string) bool {
	return host == "*" || hostName().MatchString(strings.TrimPrefix(host, "*."))
}

// Has reports whether a host is among them.
func (h Hosts) Has(host string) bool {
	for _, listed := range h {
		parent, under := strings.CutPrefix(strings.ToLower(listed), "*")
		if parent == host || (under && strings.HasSuffix(host, parent)) {
			return true
		}
	}
	return false
}

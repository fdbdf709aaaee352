// Package signed makes HTTP requests to AWS endpoints that no SDK client is linked for.
package signed

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
)

// Client returns an HTTP client that signs each request for a service. It follows no redirect, which would be signed too.
func Client(cfg aws.Config, service string) *http.Client {
	return &http.Client{
		Transport:     transport{NewSigner(cfg, service)},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// Endpoint is a service's in the configured region, unless the settings name one for all services.
func Endpoint(cfg aws.Config, service string) string {
	return strings.TrimSuffix(cmp.Or(aws.ToString(cfg.BaseEndpoint), "https://"+service+"."+cfg.Region+".amazonaws.com"), "/")
}

type transport struct{ signer Signer }

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	if err := t.signer.Sign(r); err != nil {
		return nil, err
	}
	return http.DefaultTransport.RoundTrip(r)
}

// Signer signs requests for one service, and keeps the key that it derives.
type Signer struct {
	cfg     aws.Config
	service string
	v4      *v4.Signer
}

// NewSigner does no I/O.
func NewSigner(cfg aws.Config, service string) Signer { return Signer{cfg, service, v4.NewSigner()} }

// Sign signs a request in place. Its body must be one that can be read again.
func (s Signer) Sign(r *http.Request) error {
	payload := sha256.New()
	if r.GetBody != nil {
		body, err := r.GetBody()
		if err == nil {
			_, err = io.Copy(payload, body)
		}
		if err != nil {
			return err
		}
	}
	credentials, err := s.cfg.Credentials.Retrieve(r.Context())
	if err != nil {
		return err
	}
	return s.v4.SignHTTP(r.Context(), credentials, r, hex.EncodeToString(payload.Sum(nil)), s.service, s.cfg.Region, time.Now())
}

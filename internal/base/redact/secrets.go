package redact

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"interlock/internal/base/digest"
)

// MinSecretBytes is the shortest secret that can be configured. A shorter one would be found in ordinary text.
const MinSecretBytes = 8

const rollingBase = 257

// maxPasses keeps the work linear on a text that was built to need one pass after another.
const maxPasses = 4

var fingerprintShape = regexp.MustCompile(`^(\d{1,5})-([0-9a-f]{4})-([0-9a-f]{32})$`)

// Secrets finds configured secrets without holding them, so that a function
// which may not read a secret can still keep it out of a prompt.
type Secrets struct{ prints []fingerprint }

type fingerprint struct {
	length int
	// rolling picks the few places in a text that are worth hashing.
	rolling uint16
	digest  string
}

func fingerprintOf(secret string) fingerprint {
	f := fingerprint{length: len(secret), digest: digest.Of("secret", secret)}
	for i := range len(secret) {
		f.rolling = f.rolling*rollingBase + uint16(secret[i])
	}
	return f
}

// Fingerprint is how a secret is configured. It is safe to show only if the secret cannot be guessed.
func Fingerprint(secret string) string {
	f := fingerprintOf(secret)
	return fmt.Sprintf("%d-%04x-%s", f.length, f.rolling, f.digest)
}

// ParseSecrets reads fingerprints, with commas or spaces between them.
func ParseSecrets(fingerprints string) (s Secrets, err error) {
	for i, text := range strings.Fields(strings.ToLower(strings.ReplaceAll(fingerprints, ",", " "))) {
		parts := fingerprintShape.FindStringSubmatch(text)
		if parts == nil { // It is not quoted, in case it is the secret itself.
			return s, fmt.Errorf("entry %d is not a secret's fingerprint; make one with interlock fingerprint", i+1)
		}
		length, _ := strconv.Atoi(parts[1]) // Both have passed the pattern.
		rolling, _ := strconv.ParseUint(parts[2], 16, 16)
		s.prints = append(s.prints, fingerprint{length: max(length, MinSecretBytes), rolling: uint16(rolling), digest: parts[3]})
	}
	return s, nil
}

// With adds secrets that are at hand. It leaves out those that are too short.
func (s Secrets) With(secrets ...string) Secrets {
	for _, secret := range secrets {
		secret = strings.TrimSpace(secret)
		if len(secret) >= MinSecretBytes && !slices.Contains(s.prints, fingerprintOf(secret)) {
			s.prints = append(slices.Clip(s.prints), fingerprintOf(secret))
		}
	}
	return s
}

// Text removes the secrets, and whatever is shaped like a credential.
func (s Secrets) Text(text string) string { return Redactor{Secrets: s}.Text(text, nil) }

// JSON is Text for every string of a value.
func (s Secrets) JSON(raw json.RawMessage) json.RawMessage {
	return Redactor{Secrets: s}.JSON(raw, Fields{}, nil)
}

// scrub goes over its own result, since a removal can bring a label and a value together. So a second scrub changes nothing.
func (s Secrets) scrub(name, text string) string {
	if fieldIsSecret(name, text) {
		return Removed
	}
	for range maxPasses {
		spans := s.find(text)
		if len(spans) == 0 {
			break
		}
		text = replace(text, spans, func(kept string) string { return kept }, func(span) string { return Removed })
		if fieldIsSecret(name, text) {
			return Removed
		}
	}
	return text
}

func (s Secrets) find(text string) []span {
	spans := findCredentials(text)
	for _, f := range s.prints {
		spans = append(spans, f.find(text)...)
	}
	return spans
}

func (f fingerprint) find(text string) (spans []span) {
	var rolling uint16
	leaving := uint16(1)
	for i := range len(text) {
		rolling = rolling*rollingBase + uint16(text[i])
		if i < f.length {
			leaving *= rollingBase
		} else {
			rolling -= leaving * uint16(text[i-f.length])
		}
		if start := i + 1 - f.length; start >= 0 && rolling == f.rolling && digest.Of("secret", text[start:i+1]) == f.digest {
			spans = append(spans, span{start: start, end: i + 1})
		}
	}
	return spans
}

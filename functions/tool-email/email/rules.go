package email

import (
	"slices"
	"strings"
	"unicode"

	"interlock/shared/contract"
	"interlock/shared/fault"
	"interlock/shared/tool"
)

// facts is what policy may rely on.
type facts struct {
	Domain string `json:"domain"`
}

func domainOf(address string) string {
	_, domain, _ := strings.Cut(address, "@")
	return domain
}

// check takes an allow-list of addresses and of domains written as "@example.com". A domain does not cover those under it.
func check(in input, allowed []string) *contract.Error {
	switch {
	case !slices.Contains(allowed, in.To) && !slices.Contains(allowed, "@"+domainOf(in.To)):
		return tool.Refuse(fault.Usage, "recipient_not_allowed", "the recipient is not on the allow-list", "Do not try another address.")
	case !plain(in.Subject, "") || strings.Contains(in.Subject, "=?") || !plain(in.Body, "\t\r\n"):
		// A mail program would decode "=?…?=" into a subject that no approver had seen.
		return tool.Refuse(fault.Validation, "not_plain_text", `the subject must be one line without "=?", and control characters are not allowed`, "Reword it.")
	default:
		return nil
	}
}

func plain(text, except string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) && !strings.ContainsRune(except, r)
	})
}

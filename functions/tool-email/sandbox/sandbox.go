// Package sandbox stands in for SES's SendEmail. It is not SES, and no mail leaves it.
package sandbox

import (
	"fmt"
	"net/http"

	"interlock/shared/tool/standin"
)

type text struct{ Data string }

type email struct {
	FromEmailAddress string
	Destination      struct{ ToAddresses []string }
	Content          struct {
		Simple struct {
			Subject text
			Body    struct{ Text text }
		}
	}
	EmailTags []struct{ Name, Value string }
}

// Open returns a sandbox that keeps its mail in dir. Like SES, it sends whatever it is given, however often.
func Open(dir string) (*standin.Server, error) {
	var sent []email
	s, err := standin.Open(dir, "email", &sent)
	if err != nil {
		return nil, err
	}
	s.Routes.HandleFunc("POST /v2/email/outbound-emails", func(w http.ResponseWriter, r *http.Request) {
		if mail, ok := standin.Read[email](w, r); ok {
			sent = append(sent, mail)
			s.Count("sent to %s", mail.Destination.ToAddresses)
			standin.Reply(w, http.StatusOK, map[string]string{"MessageId": fmt.Sprintf("sandbox-%d", len(sent))})
		}
	})
	return s, nil
}

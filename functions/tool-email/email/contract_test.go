package email_test

import (
	"testing"

	"interlock/functions/tool-email/email"
	"interlock/shared/tool/tooltest"
)

func TestContract(t *testing.T) { tooltest.Published(t, email.Tools) }

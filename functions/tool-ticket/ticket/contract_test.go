package ticket_test

import (
	"testing"

	"interlock/functions/tool-ticket/ticket"
	"interlock/shared/tool/tooltest"
)

func TestContract(t *testing.T) { tooltest.Published(t, ticket.Tools) }

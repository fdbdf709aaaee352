package publish_test

import (
	"testing"

	"interlock/functions/tool-publish/publish"
	"interlock/shared/tool/tooltest"
)

func TestContract(t *testing.T) { tooltest.Published(t, publish.Tools) }

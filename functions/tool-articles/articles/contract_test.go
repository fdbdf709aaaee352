package articles_test

import (
	"testing"

	"interlock/functions/tool-articles/articles"
	"interlock/shared/tool/tooltest"
)

func TestContract(t *testing.T) { tooltest.Published(t, articles.Tools) }

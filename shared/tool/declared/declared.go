// Package declared serves a tool.yaml. Only the main.go that make generate writes beside one needs it.
package declared

import (
	"io/fs"
	"log"
	"os"

	"interlock/internal/declared"
	"interlock/shared/tool"
)

// Tools returns the wiring of a function, such as tool-grant-credit, from its folder. It ends the process if that has a mistake.
func Tools(function string, folder fs.FS) tool.Wiring {
	declaration, err := declared.Load(folder, function)
	if err != nil {
		log.New(os.Stderr, "", 0).Fatal(err)
	}
	return declaration.Tools
}

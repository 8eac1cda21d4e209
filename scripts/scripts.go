// Package scripts carries tools.sh into the program, so that an installed demo fetches Gitea as `make demo` does.
package scripts

import _ "embed"

// Tools is the text of tools.sh, which fetches into the folder .tools beside its own.
//
//go:embed tools.sh
var Tools []byte

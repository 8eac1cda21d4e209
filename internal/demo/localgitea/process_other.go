//go:build !linux

package localgitea

import "syscall"

// processAttributes leave Gitea in its parent's group. Here a child cannot be
// tied to its parent's life, but this way a terminal's signals reach both.
func processAttributes() *syscall.SysProcAttr { return nil }

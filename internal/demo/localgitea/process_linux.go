package localgitea

import "syscall"

// processAttributes end Gitea with its parent, however that dies. A group of
// its own keeps it from a terminal's Ctrl-C, so that its users can stop first.
func processAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

package localgitea

import (
	"io"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"time"
)

// process is a program together with all that it starts.
type process struct {
	exited chan struct{}
	stop   func()
}

func startProcess(cmd *exec.Cmd) (*process, error) {
	// Gitea puts each git command in a process group of its own, out of a signal's
	// reach. They all inherit this pipe, so it closes when the last of them ends.
	family, inherited, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer inherited.Close()
	cmd.ExtraFiles, cmd.SysProcAttr = []*os.File{inherited}, processAttributes()

	exited, started := make(chan struct{}), make(chan error)
	go func() {
		// Linux signals the child when the thread that started it ends, so that thread must last.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(exited)
		started <- cmd.Start()
		_ = cmd.Wait() // the result is in cmd.ProcessState
	}()
	if err := <-started; err != nil {
		_ = family.Close()
		return nil, err
	}
	// The state is thrown away, so a graceful end would only be slower.
	return &process{exited, sync.OnceFunc(func() {
		defer family.Close()
		_ = cmd.Process.Kill() // it may have ended already
		<-exited
		_ = family.SetReadDeadline(time.Now().Add(10 * time.Second))
		_, _ = io.Copy(io.Discard, family)
	})}, nil
}

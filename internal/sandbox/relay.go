package sandbox

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"syscall"
)

// relayAddress is free in a fresh network namespace, below the ports that the
// kernel hands out, and away from those that projects' tests tend to pick.
const relayAddress = "127.0.0.1:17419"

// RelayIfAsked takes over the process if it was started as a sandbox's relay.
// A program that uses this package must call it first thing in main.
func RelayIfAsked() {
	if os.Args[0] != relayPath {
		return
	}
	err := relay(os.Args[1:])
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
			os.Exit(128 + int(status.Signal())) // as a shell reports it
		}
		os.Exit(exit.ExitCode())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "sandbox:", err)
		os.Exit(127)
	}
	os.Exit(0)
}

// relay runs the command while it passes loopback connections on to the
// proxy's socket, because few programs can use a proxy on a Unix socket.
func relay(args []string) error {
	listener, err := net.Listen("tcp", relayAddress)
	if err != nil {
		return err
	}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer client.Close()
				if proxy, err := net.Dial("unix", socketPath); err == nil {
					splice(client, client, proxy)
				}
			}()
		}
	}()
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	return cmd.Run()
}

// splice copies both ways until the server has finished, and closes it. A
// broken connection is for the two ends to notice, so errors are dropped.
func splice(fromClient io.Reader, toClient io.Writer, server net.Conn) {
	defer server.Close()
	go func() {
		_, _ = io.Copy(server, fromClient)
		if half, ok := server.(interface{ CloseWrite() error }); ok {
			_ = half.CloseWrite()
		}
	}()
	_, _ = io.Copy(toClient, server)
}

package sandbox

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// relayAddress is free in a fresh network namespace, below the ports that the
// kernel hands out, and away from those that projects' tests tend to pick.
const relayAddress = "127.0.0.1:17419"

// init takes over the process if it was started as a sandbox's relay. Doing so in main would have
// each command wait for all other packages to be set up, which is most of the program's start.
func init() {
	if os.Args[0] != relayPath {
		return
	}
	err := relay(os.Args[1], strings.Fields(os.Args[2]), os.Args[3:])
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

// relayCommand returns the command line that runs args under the relay.
func (s *Sandbox) relayCommand(args []string) []string {
	// The kernel's limit holds between two counts of watchProcesses, which should be the one to end the command.
	return append([]string{relayPath, strconv.Itoa(2 * s.Processes), strings.Join(allowList(s.Hosts).onLoopback(), " ")}, args...)
}

// relay runs the command while it passes loopback connections on to the proxy's socket, because few programs
// can use a proxy on a Unix socket. It also stands in for the allowed servers on the host's loopback,
// because programs do not ask a proxy for those.
func relay(processes string, servers, args []string) error {
	limit, err := strconv.ParseUint(processes, 10, 64)
	if err != nil {
		return err
	}
	_ = unix.Setrlimit(unix.RLIMIT_NPROC, &unix.Rlimit{Cur: limit, Max: limit}) // it fails only if the limit is lower already
	// Bubblewrap ties the sandbox's life to the bot's only once it is set up, and the bot may have died before that.
	bot, err := net.Dial("unix", socketPath)
	if err != nil {
		return err
	}
	_ = bot.Close() // nothing was sent
	listener, err := net.Listen("tcp", relayAddress)
	if err != nil {
		return err
	}
	go passOn(listener, "")
	for _, server := range servers {
		// A port below 1024 cannot be had, and is left to the programs that do ask the proxy.
		if listener, err := net.Listen("tcp", server); err == nil {
			go passOn(listener, server)
		}
	}
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	return cmd.Run()
}

// passOn joins each connection to the proxy, or through it to a server.
func passOn(listener net.Listener, server string) {
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer client.Close()
			proxy, err := net.Dial("unix", socketPath)
			if err != nil {
				return
			}
			defer proxy.Close()
			if server == "" || openTunnel(proxy, server) {
				splice(client, client, proxy)
			}
		}()
	}
}

func openTunnel(proxy net.Conn, server string) bool {
	if _, err := fmt.Fprintf(proxy, "CONNECT %[1]s HTTP/1.1\r\nHost: %[1]s\r\n\r\n", server); err != nil {
		return false
	}
	answer := make([]byte, len(tunnelOpen))
	_, err := io.ReadFull(proxy, answer)
	return err == nil && string(answer) == tunnelOpen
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

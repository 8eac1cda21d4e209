// Package localgitea runs a real Gitea on loopback, to be thrown away, and
// plays the people who use it. The demo and the tests share it.
//
// A Server keeps everything in one folder and makes no outside connection. A
// Repo is always seen through one User, so each act has an author.
package localgitea

import (
	"bytes"
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"text/template"
	"time"
)

// Options configure a Server.
type Options struct {
	// Program is the gitea binary.
	Program string
	// Dir holds all of the server's state. It must not have held a server before.
	Dir string
	// StockQueues keeps Gitea's own queues, whose delays show the races that a real server has.
	StockQueues bool
	// LeanHooks spares Gitea those starts of itself as a git hook that do nothing. They are half of its work in a story.
	LeanHooks bool
}

// Server is a running Gitea.
type Server struct {
	URL string
	// Admin is the site's administrator, "maintainer".
	Admin *User

	options Options
	account string // of the operating system
	web     *process
}

// Start returns a server that is ready for use. ctx bounds only the start: the caller must call Stop.
func Start(ctx context.Context, options Options) (*Server, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, 2*time.Minute, errors.New("it did not answer within two minutes"))
	defer cancel()
	s := &Server{options: options}
	err := s.prepare()
	if err == nil {
		err = s.serve(ctx)
	}
	if err == nil {
		err = s.createAdmin(ctx)
	}
	if err != nil {
		s.Stop()
		return nil, fmt.Errorf("start Gitea: %w", err)
	}
	return s, nil
}

// Stop ends the server and waits for all that it started. It can be called more than once.
func (s *Server) Stop() {
	if s.web != nil {
		s.web.stop()
	}
}

// prepare makes the paths absolute, because Gitea runs itself as a git hook from other folders.
func (s *Server) prepare() error {
	program, err := exec.LookPath(s.options.Program)
	if err != nil {
		return err
	}
	if s.options.Program, err = filepath.Abs(program); err != nil {
		return err
	}
	if s.options.Dir, err = filepath.Abs(s.options.Dir); err != nil {
		return err
	}
	if _, err := os.Stat(s.settingsFile()); err == nil {
		return fmt.Errorf("%s holds an earlier server: remove it, or choose another folder", s.options.Dir)
	}
	s.account = "gitea" // for a user id that has no name, as in some containers
	if current, err := user.Current(); err == nil {
		s.account = current.Username
	}
	return os.MkdirAll(s.options.Dir, 0o700)
}

func (s *Server) settingsFile() string { return filepath.Join(s.options.Dir, "app.ini") }

// command keeps the caller's git, proxy and Gitea settings away from the server.
func (s *Server) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, s.options.Program, append([]string{"--work-path", s.options.Dir, "--config", s.settingsFile()}, args...)...)
	cmd.Dir = s.options.Dir
	// Each push starts Gitea again as a hook, several times, and a third of that is the collector's time.
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.options.Dir, "USER=" + s.account, "GOGC=400"}
	return cmd
}

//go:embed app.ini.tmpl
var settingsText string

var settings = template.Must(template.New("app.ini").Parse(settingsText))

func (s *Server) serve(ctx context.Context) error {
	port, err := FreePort(ctx)
	if err != nil {
		return err
	}
	s.URL = "http://127.0.0.1:" + port
	var hooks string
	if s.options.LeanHooks {
		if hooks, err = s.writeLeanHooks(); err != nil {
			return err
		}
	}
	var ini bytes.Buffer
	if err := settings.Execute(&ini, struct {
		User, Port, Hooks string
		Root, StockQueues bool
	}{s.account, port, hooks, os.Geteuid() == 0, s.options.StockQueues}); err != nil {
		return err
	}
	if err := os.WriteFile(s.settingsFile(), ini.Bytes(), 0o600); err != nil {
		return err
	}
	log, err := os.Create(filepath.Join(s.options.Dir, "gitea.log"))
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := s.command(context.WithoutCancel(ctx), "web")
	cmd.Stdout, cmd.Stderr = log, log
	if s.web, err = startProcess(cmd); err != nil {
		return err
	}
	for !s.healthy(ctx) {
		select {
		case <-s.web.exited:
			output, _ := os.ReadFile(log.Name()) // without it, the exit status still says something
			return fmt.Errorf("%s: %s", cmd.ProcessState, bytes.TrimSpace(output[max(0, len(output)-2000):]))
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(20 * time.Millisecond):
		}
	}
	return nil
}

// The kernel gives outgoing connections the ports from 32768 up, and could give away one of those before it is used.
const firstPort, ports = 10_000, 22_000

var (
	portOffset = time.Now().UnixMicro() // programs side by side start far apart
	portsTried atomic.Int64
)

// FreePort returns a loopback port that nothing listens on just now, and another each time.
func FreePort(ctx context.Context) (port string, err error) {
	for range 100 {
		port = strconv.FormatInt(firstPort+(portOffset+portsTried.Add(1))%ports, 10)
		var listener net.Listener
		if listener, err = new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:"+port); err == nil {
			return port, listener.Close()
		}
	}
	return "", err
}

func (s *Server) healthy(ctx context.Context) bool {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, s.URL+"/api/healthz", nil)
	if err != nil {
		return false
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return false
	}
	defer resp.Body.Close()
	return resp.StatusCode == http.StatusOK
}

// createAdmin uses the command line, because the API has no way to make the first user.
func (s *Server) createAdmin(ctx context.Context) error {
	s.Admin = &User{Name: "maintainer", Password: rand.Text(), server: s}
	output, err := s.command(ctx, "admin", "user", "create", "--admin", "--must-change-password=false",
		"--username", s.Admin.Name, "--password", s.Admin.Password, "--email", s.Admin.email()).CombinedOutput()
	if err != nil {
		return fmt.Errorf("create the administrator: %w: %s", err, bytes.TrimSpace(output))
	}
	return s.Admin.createToken(ctx, nil)
}

// Package testpostgres runs a real PostgreSQL on loopback, to be thrown away.
//
// It runs inside bubblewrap, which gives it a user other than root, as it
// demands, and ends all of its processes at once, also if the tests crash.
package testpostgres

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"wavestack/internal/demo/localgitea"
	"wavestack/internal/testtool"
)

// Server is one PostgreSQL cluster.
type Server struct {
	// Password is part of every URL.
	Password string
	// Durable has commits wait for the disk, from the next Restart on.
	Durable bool

	bwrap, programs, dir, port string
	running                    *exec.Cmd
}

// Start makes a cluster in dir, and starts it. The caller must Kill it.
func Start(tb testing.TB, dir string) *Server {
	tb.Helper()
	s := &Server{Password: rand.Text(), bwrap: testtool.Path(tb, "bwrap"), dir: filepath.Join(dir, "postgres")}
	program, err := filepath.EvalSymlinks(testtool.Path(tb, "postgres"))
	check(tb, err)
	s.programs = filepath.Dir(program)
	s.port, err = localgitea.FreePort(tb.Context())
	check(tb, err)
	passwordFile := filepath.Join(dir, "postgres-password")
	check(tb, os.WriteFile(passwordFile, []byte(s.Password), 0o600))
	initdb := s.command("initdb", "--username=wavestack", "--pwfile="+passwordFile, "--auth=password", "--encoding=UTF8", "--no-locale", "--no-sync")
	if out, err := initdb.CombinedOutput(); err != nil {
		tb.Fatalf("initdb: %v: %s", err, out)
	}
	s.Restart(tb)
	return s
}

func (s *Server) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(s.bwrap, append([]string{
		"--unshare-user", "--uid", "65534", "--unshare-pid", "--unshare-ipc", "--die-with-parent",
		"--bind", "/", "/", "--dev", "/dev", "--proc", "/proc", filepath.Join(s.programs, program),
	}, args...)...)
	cmd.Env = []string{"PGDATA=" + s.dir}
	return cmd
}

// Restart starts a server that was killed, and waits until it has recovered.
func (s *Server) Restart(tb testing.TB) {
	tb.Helper()
	var log bytes.Buffer
	s.running = s.command("postgres", "-h", "127.0.0.1", "-p", s.port, "-k", "", "-c", fmt.Sprint("fsync=", s.Durable), "-c", "max_connections=300")
	s.running.Stderr = &log // all its processes share this pipe, so Wait waits for the last
	check(tb, s.running.Start())
	ctx, cancel := context.WithTimeout(tb.Context(), time.Minute)
	defer cancel()
	for tick := time.Tick(20 * time.Millisecond); s.exec(ctx, "SELECT 1") != nil; <-tick {
		if ctx.Err() != nil {
			s.Kill()
			tb.Fatalf("PostgreSQL did not start: %s", &log)
		}
	}
}

// Kill ends the server as a crash would.
func (s *Server) Kill() {
	_ = s.running.Process.Kill() // it may have ended already
	_ = s.running.Wait()
}

// NewDatabase returns the URL of an empty database.
func (s *Server) NewDatabase(tb testing.TB) string {
	tb.Helper()
	name := "test_" + strings.ToLower(rand.Text())
	check(tb, s.exec(tb.Context(), "CREATE DATABASE "+name))
	return s.url(name)
}

func (s *Server) url(database string) string {
	return fmt.Sprintf("postgres://wavestack:%s@127.0.0.1:%s/%s?sslmode=disable", s.Password, s.port, database)
}

func (s *Server) exec(ctx context.Context, statement string) error {
	conn, err := pgx.Connect(ctx, s.url("postgres"))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, statement)
	return err
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// Package sandbox runs agents and gates where they can harm nothing.
//
// A Box is a scratch folder. Each command in it gets fresh namespaces from
// bubblewrap, a clean environment, and a view of only the system's programs, the
// toolchains on the bot's PATH and the box.
//
// It has no network of its own: a relay on its loopback leads to one
// socket, behind which a proxy lets through the allowed hosts and, for an
// agent, adds the model's key. When the command ends, so does all that it started.
package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Options configure a Sandbox.
type Options struct {
	// Bubblewrap is the program. If it is empty, commands run uncontained.
	Bubblewrap string
	// Dir holds the boxes.
	Dir string
	// Shown paths are visible, read-only, to every command. Hidden ones are covered
	// wherever a visible folder holds them. A shown path below a hidden one is seen.
	Shown, Hidden []string
	// Hosts can be reached, beside the usual package registries. A name that leads
	// to an address that is not public also needs that address here, or a range that holds it.
	Hosts []string
	// Env is given to every command.
	Env map[string]string
	// Processes caps the processes and threads of a contained command. The default is DefaultProcesses.
	Processes int
}

// Sandbox makes boxes.
type Sandbox struct {
	Options
	// self is this program, which runs inside as the relay.
	self       string
	toolchains toolchains
	editions   editions
	// overlays says whether a box can use a cache without copying it.
	overlays bool
}

const installAdvice = "install it (apt-get install bubblewrap, or dnf install bubblewrap), " +
	"or set `sandbox: none` to run agents with all the rights of this user"

// New returns a sandbox, once it has seen one work.
func New(ctx context.Context, options Options) (*Sandbox, error) {
	s := &Sandbox{Options: options, toolchains: findToolchains(), editions: editions{readers: map[string]int{}}}
	s.Processes = cmp.Or(s.Processes, DefaultProcesses)
	s.Hosts = slices.Concat(registries, options.Hosts)
	// Commands start in their box, where a relative path would mean something else.
	var err error
	if s.Dir, err = filepath.Abs(s.Dir); err != nil {
		return nil, err
	}
	if !s.contained() {
		return s, nil
	}
	if s.Bubblewrap, err = exec.LookPath(s.Bubblewrap); err != nil {
		return nil, fmt.Errorf("bubblewrap was not found as %q: %s", options.Bubblewrap, installAdvice)
	}
	if s.Bubblewrap, err = filepath.Abs(s.Bubblewrap); err != nil {
		return nil, err
	}
	if s.self, err = os.Executable(); err != nil {
		return nil, err
	}
	for _, path := range s.Shown {
		if _, err := os.Stat(path); err != nil {
			return nil, fmt.Errorf("sandbox_paths: %w", err)
		}
	}
	if err := s.probe(ctx); err != nil {
		return nil, err
	}
	s.overlays = s.canOverlay(ctx)
	return s, nil
}

func (s *Sandbox) contained() bool { return s.Bubblewrap != "" }

func (s *Sandbox) probe(ctx context.Context) error {
	box, err := s.NewBox()
	if err != nil {
		return err
	}
	defer box.Remove()
	var out strings.Builder
	if err := box.Run(ctx, Command{Args: []string{"git", "version"}, Network: true, Stderr: &out}); err != nil {
		return fmt.Errorf("git does not run inside bubblewrap (%w): %s. It needs unprivileged user namespaces, and git under /usr or in sandbox_paths",
			err, strings.TrimSpace(out.String()))
	}
	return nil
}

// Box is the folder in which a series of commands work.
type Box struct {
	sandbox *Sandbox
	dir     string
	egress  egress
	// edition is the one of a cache that lies under the box's overlay, if it has one.
	edition string
}

// A box has these folders. Commands start in the first, and can only read the last.
const (
	workDir  = "repo"
	homeDir  = "home"
	tmpDir   = "tmp"
	inputDir = "input"
)

// A box that uses a cache has its copy, or its changes to it, in the first. The second is the kernel's.
const (
	cacheDir   = "cache"
	overlayDir = "overlay"
)

// NewBox makes an empty box.
func (s *Sandbox) NewBox() (*Box, error) {
	if err := os.MkdirAll(s.Dir, 0o700); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(s.Dir, "box-")
	if err != nil {
		return nil, err
	}
	box := &Box{sandbox: s, dir: dir, egress: egress{allowed: s.Hosts}}
	for _, name := range []string{workDir, homeDir, tmpDir, inputDir} {
		if err := os.Mkdir(filepath.Join(dir, name), 0o700); err != nil {
			box.Remove()
			return nil, err
		}
	}
	return box, nil
}

// Exists reports whether the box is still on the disk.
func (b *Box) Exists() bool { return exists(b.dir) }

// inside returns the path under which commands see one of the box's own.
func (b *Box) inside(name string) string {
	if b.sandbox.contained() {
		return filepath.Join(root, name)
	}
	return filepath.Join(b.dir, name)
}

// Give puts a read-only file in the box, and returns its path there.
func (b *Box) Give(name string, content []byte) (string, error) {
	name = filepath.Join(inputDir, name)
	return b.inside(name), os.WriteFile(filepath.Join(b.dir, name), content, 0o600)
}

// Remove deletes the box. What it cannot delete is left for Clear.
func (b *Box) Remove() {
	_ = removeAll(b.dir)
	if b.edition != "" {
		b.sandbox.editions.giveBack(b.edition)
		b.edition = ""
	}
}

// Clear deletes the boxes that an earlier process left behind. None may be in use.
func (s *Sandbox) Clear() error { return removeAll(s.Dir) }

// removeAll also removes read-only folders, such as those of Go's module cache.
func removeAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // a failure shows in the second try
		}
		return nil
	})
	return os.RemoveAll(dir)
}

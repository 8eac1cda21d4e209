package sandbox

import (
	"os"
	"path/filepath"
	"slices"
)

// Inside, the box is always at one place, so that tools' caches and messages do not depend on the host.
const (
	root       = "/sandbox"
	relayPath  = root + "/relay"
	socketPath = root + "/proxy.sock"
)

// systemPaths hold the machine's programs, and the few settings that they need to start.
var systemPaths = []string{
	"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64",
	"/etc/alternatives", "/etc/ld.so.cache", "/etc/localtime", "/etc/os-release", "/etc/protocols", "/etc/services",
	"/etc/mime.types", "/etc/fonts", "/etc/java", "/etc/maven", "/etc/crypto-policies",
	"/etc/ssl/certs", "/etc/ssl/cert.pem", "/etc/ssl/openssl.cnf", "/etc/ca-certificates",
	"/etc/pki/ca-trust", "/etc/pki/tls/certs", "/etc/pki/tls/cert.pem",
}

// etcFiles stand in for the host's, which name its users and machines.
var etcFiles = map[string]string{
	"passwd": "agent:x:1000:1000::" + root + "/" + homeDir + ":/bin/sh\n",
	"group":  "agent:x:1000:\n",
	"hosts":  "127.0.0.1 localhost sandbox\n::1 localhost\n",
}

// bubblewrap returns the command line that contains c, and that names
// its first process on descriptor 3. Later mounts cover earlier ones.
func (b *Box) bubblewrap(c Command, socket string) ([]string, error) {
	s := b.sandbox
	args := []string{
		s.Bubblewrap, "--unshare-all", "--unshare-user", "--uid", "1000", "--gid", "1000", "--cap-drop", "ALL",
		"--hostname", "sandbox", "--die-with-parent", "--info-fd", "3", "--proc", "/proc", "--dev", "/dev",
		"--bind", filepath.Join(b.dir, tmpDir), b.inside(tmpDir), "--tmpfs", "/tmp",
	}
	visible := s.visible(c.Shown)
	for link, file := range s.toolchains.links {
		if !withinAny(visible, link) {
			args = append(args, "--symlink", file, link)
		}
	}
	for _, path := range visible {
		args = append(args, "--ro-bind-try", path, path)
	}
	args = append(args, masks(visible, s.Hidden)...)
	if c.Lent != "" {
		args = append(args, "--ro-bind", c.Lent, b.LentPath(c.Lent))
	}
	if c.Cache.Dir != "" {
		args = append(args, b.cacheMount()...)
	}
	for name, content := range etcFiles {
		file := filepath.Join(b.dir, name)
		if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
			return nil, err
		}
		args = append(args, "--ro-bind", file, "/etc/"+name)
	}
	work := "--bind"
	if c.ReadOnly {
		work = "--ro-bind"
	}
	args = append(args,
		work, filepath.Join(b.dir, workDir), b.inside(workDir),
		"--bind", filepath.Join(b.dir, homeDir), b.inside(homeDir),
		"--ro-bind", filepath.Join(b.dir, inputDir), b.inside(inputDir),
		"--chdir", b.inside(workDir))
	if socket == "" {
		return slices.Concat(args, []string{"--"}, c.Args), nil
	}
	return slices.Concat(args, []string{"--ro-bind", socket, socketPath, "--ro-bind", s.self, relayPath, "--"}, s.relayCommand(c.Args)), nil
}

// visible lists the host's paths that a command sees.
func (s *Sandbox) visible(shown []string) []string {
	javaSettings, _ := filepath.Glob("/etc/java-*") // the pattern is well formed
	return slices.Concat(systemPaths, javaSettings, s.toolchains.shown, s.Shown, shown)
}

// LentPath returns where a command sees the folder that is lent to it.
func (b *Box) LentPath(dir string) string {
	if b.sandbox.contained() {
		return root + "/lent"
	}
	return dir
}

// masks covers each hidden path that a visible folder would show, by whatever links it is reached.
func masks(visible, hidden []string) []string {
	var args, covered []string
	for _, path := range slices.Sorted(slices.Values(hidden)) {
		secret, err := filepath.EvalSymlinks(path)
		if err != nil {
			continue
		}
		for _, mount := range visible {
			source, err := filepath.EvalSymlinks(mount)
			if err != nil || !within(source, secret) {
				continue
			}
			below, _ := filepath.Rel(source, secret) // within has done the same
			target := filepath.Join(mount, below)
			if withinAny(covered, target) {
				continue
			}
			covered = append(covered, target)
			if info, err := os.Stat(secret); err == nil && info.IsDir() {
				args = append(args, "--tmpfs", target)
			} else {
				args = append(args, "--ro-bind", os.DevNull, target)
			}
		}
	}
	return args
}

func withinAny(dirs []string, path string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return within(dir, path) })
}

// within reports whether path is dir or lies below it.
func within(dir, path string) bool {
	below, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(below)
}

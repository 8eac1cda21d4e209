package sandbox

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// commonParts are the folders of an installation that hold programs and libraries.
// The rest stays unseen, since credentials live there: etc/npmrc, credentials.toml, .condarc.
var commonParts = []string{"bin", "lib", "lib64", "libexec", "include", "share", "Cellar", "opt"}

// shimParts are those of pyenv, rbenv and nodenv, whose shims pick among the installed versions.
// Their hooks are left out: pyenv's fails each pip install, when it cannot write new shims.
var shimParts = []string{"shims", "bin", "libexec", "plugins", "versions", "version"}

// toolchainPrograms are looked for on the bot's PATH, each with the other parts that it needs.
// Showing all of PATH would show people's own scripts, and the passwords in them.
var toolchainPrograms = map[string][]string{
	"go":      {"pkg", "src", "go.env", "VERSION"},
	"python3": nil,
	"java":    {"conf", "release", "jmods"},
	"mvn":     {"boot", "conf/logging"},
	"node":    nil, "npm": nil, "npx": nil, "pnpm": nil, "yarn": nil, "bun": nil, "deno": nil,
	"uv": nil, "poetry": {"pyvenv.cfg"}, "cargo": nil, "ruby": nil, "gradle": nil, "golangci-lint": nil,
}

// toolchains is what commands need to run the toolchains that are installed outside the system's folders.
type toolchains struct {
	shown []string
	// links leads from a program's name on PATH to its file. A mount in the link's
	// place would not do, because a program finds its libraries from its own path.
	links map[string]string
	env   []string
}

func findToolchains() toolchains {
	found := toolchains{links: map[string]string{}}
	home := cmp.Or(os.Getenv("HOME"), "/")
	for name, parts := range toolchainPrograms {
		program, err := exec.LookPath(name)
		if err != nil {
			continue
		}
		file, err := filepath.EvalSymlinks(program)
		if err != nil {
			continue
		}
		if file != program {
			found.links[program] = file
		}
		found.show(installation(file, home, parts)...)
		if name == "cargo" && exists(filepath.Join(filepath.Dir(file), "rustup")) {
			rustup := cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(home, ".rustup"))
			found.show(below(rustup, "toolchains", "settings.toml")...)
			found.env = append(found.env, "RUSTUP_HOME="+rustup)
		}
	}
	slices.Sort(found.shown)
	return found
}

func (t *toolchains) show(paths ...string) {
	for _, path := range paths {
		if exists(path) && !withinAny(systemPaths, path) && !slices.Contains(t.shown, path) {
			t.shown = append(t.shown, path)
		}
	}
}

// installation returns what is safe to show of the installation that holds a program.
func installation(program, home string, parts []string) []string {
	folder := filepath.Dir(program)
	prefix := filepath.Dir(folder)
	if resolved, err := filepath.EvalSymlinks(home); err == nil {
		home = resolved
	}
	switch {
	case within(prefix, home), filepath.Dir(prefix) == "/home", filepath.Base(prefix) == ".local": // these hold much else
		return []string{program}
	case filepath.Base(folder) == "shims":
		return below(prefix, shimParts...)
	case filepath.Base(folder) != "bin":
		return []string{program}
	case exists(filepath.Join(prefix, "package.json")): // npm and its kin are Node packages
		return below(prefix, "bin", "lib", "dist", "node_modules", "package.json")
	}
	return below(prefix, slices.Concat(commonParts, parts)...)
}

func below(dir string, names ...string) (paths []string) {
	for _, name := range names {
		paths = append(paths, filepath.Join(dir, name))
	}
	return paths
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

package sandbox_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"wavestack/internal/sandbox"
)

func TestToolchainsInTheHomeFolderWorkWithoutWhatIsBesideThem(t *testing.T) {
	home := t.TempDir()
	program := func(path, script string) {
		file := writeFile(t, home, path)
		check(t, os.WriteFile(file, []byte("#!/bin/sh\n"+script), 0o700))
		check(t, os.Chmod(file, 0o700))
	}
	const fromItsPrefix = `cat "$(dirname "$(readlink -f "$0")")/../`
	program(".nvm/v20/bin/node", fromItsPrefix+`lib/node-works"`)
	program("sdk/go/bin/go", fromItsPrefix+`src/go-works"`)
	program(".cargo/bin/cargo", `cat "$RUSTUP_HOME/toolchains/cargo-works"`)
	program(".cargo/bin/rustup", "")
	program(".pyenv/shims/python3", fromItsPrefix+`versions/python-works"`)
	program(".local/bin/uv", "echo uv-works")
	for _, path := range []string{".nvm/v20/lib/node-works", "sdk/go/src/go-works", ".rustup/toolchains/cargo-works", ".pyenv/versions/python-works"} {
		writeFile(t, home, path)
	}
	var private, path []string
	for _, name := range []string{
		".nvm/v20/etc/npmrc", ".cargo/credentials.toml", ".cargo/config.toml", ".npmrc", ".ssh/id_ed25519",
		".local/bin/deploy", ".local/share/keyrings/login", "bin/backup", "lib/notes", "scripts/bin/deploy", ".nvm/v20/lib/token",
	} {
		private = append(private, writeFile(t, home, name))
	}
	check(t, os.Symlink("../sdk/go/bin/go", filepath.Join(home, "bin/go")))
	for _, dir := range []string{"bin", "scripts/bin", ".local/bin", ".nvm/v20/bin", ".cargo/bin", ".pyenv/shims"} {
		path = append(path, filepath.Join(home, dir))
	}
	t.Setenv("HOME", home)
	t.Setenv("RUSTUP_HOME", "")
	t.Setenv("PATH", strings.Join(path, ":")+":/usr/bin:/bin")
	options := contained(t)
	options.Hidden = []string{home, filepath.Join(home, ".nvm/v20/lib/token")}
	box := newBox(t, options)
	expect(t, box, sandbox.Command{}, "echo $(node; go; cargo; python3; uv)", "node-works go-works cargo-works python-works uv-works")
	expect(t, box, sandbox.Command{Args: private}, readAll, "")
}

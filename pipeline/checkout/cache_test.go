package checkout_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"wavestack/internal/git"
	"wavestack/internal/sandbox"
	"wavestack/pipeline/checkout"
	"wavestack/pipeline/checkout/checkouttest"
)

// Each project prints the word that its one dependency holds.
var projects = map[string]struct{ probe, files, setUp, print string }{
	"Go": {
		probe: "go version",
		files: `printf 'module app\ngo 1.21\nrequire example.test/greet v1.0.0\n' >go.mod
			echo 'package main; import "example.test/greet"; func main() { println(greet.Word) }' >main.go`,
		setUp: "go mod download example.test/greet && go build -o /dev/null .",
		print: "go run . 2>&1",
	},
	"Node": {
		probe: "npm --version",
		files: `echo '{"dependencies": {"greet": "1.0.0"}}' >package.json`,
		setUp: "npm install --no-package-lock --no-audit --no-update-notifier",
		print: `node -p 'require("greet").word'`,
	},
	"Python": {
		probe: "python3 -m pip --version",
		files: "echo greet==1.0 >requirements.txt",
		setUp: "python3 -m pip install --disable-pip-version-check --target ~/site -r requirements.txt",
		print: `PYTHONPATH=~/site python3 -c 'import greet; print(greet.word)'`,
	},
}

// poison rewrites the dependency where the cache has it unpacked, and spoils all the archives.
const poison = `cd "$(dirname "$GOMODCACHE")"; chmod -R u+w go npm xdg/pip 2>/dev/null || true
	files=$(find go npm xdg/pip -type f 2>/dev/null || true); test -n "$files"
	for file in $files; do case $file in *.go) sed -i s/honest/poisoned/ "$file" ;; *) echo poisoned >"$file" ;; esac; done`

func setUp(t *testing.T, p *checkouttest.Project, commit git.ID, command string) *checkout.Checkout {
	t.Helper()
	clone := p.Clone(commit)
	check, err := clone.SetUp(t.Context(), command)
	must(t, err)
	if check.Failure != "" {
		t.Fatal(check.String())
	}
	return clone
}

func withCache(t *testing.T, files string) *checkouttest.Project {
	t.Helper()
	p := checkouttest.New(t, files)
	p.Cache, p.Trunk = filepath.Join(t.TempDir(), "cache"), p.Published
	// Go's cache is read-only, which would stop the removal of the test's folders.
	t.Cleanup(func() { _ = exec.Command("chmod", "-R", "u+w", p.Cache).Run() })
	return p
}

func TestADependencyIsDownloadedOnceAndNoTaskCanPoisonIt(t *testing.T) {
	for name, project := range projects {
		t.Run(name, func(t *testing.T) {
			if err := exec.CommandContext(t.Context(), "sh", "-c", project.probe).Run(); err != nil {
				t.Skipf("%s: %v", project.probe, err)
			}
			p, registry := withCache(t, project.files), newRegistry(t)
			var err error
			p.Sandbox, err = sandbox.New(t.Context(), sandbox.Options{
				Bubblewrap: p.Sandbox.Bubblewrap, Dir: p.Sandbox.Dir, Hosts: []string{registry.Listener.Addr().String()},
				Env: map[string]string{
					"GOPROXY": registry.URL, "GOSUMDB": "off", "npm_config_registry": registry.URL,
					"PIP_INDEX_URL": registry.URL + "/simple", "PIP_TRUSTED_HOST": "127.0.0.1",
				},
			})
			must(t, err)
			isHonest := `test "$(` + project.print + `)" = honest`

			trunk := setUp(t, p, p.Trunk, project.setUp)
			do(t, trunk, isHonest+"\n"+poison)
			commit := p.Commit("touch change")
			task := setUp(t, p, commit, project.setUp+"\n"+poison)
			do(t, task, `grep -rq poisoned "$(dirname "$GOMODCACHE")"`)
			gate := setUp(t, p, commit, project.setUp)
			do(t, gate, isHonest)
			if got := registry.downloads.Load(); got != 1 || len(gate.Refused()) > 0 {
				t.Errorf("three set-ups made %d downloads, and the last was refused %q", got, gate.Refused())
			}
		})
	}
}

func TestOnlyTheFirstCommandOnTheTrunkCanWriteTheCache(t *testing.T) {
	p := withCache(t, files)
	const write = `mkdir "$GOMODCACHE"`
	do(t, p.Clone(p.Trunk), write)
	touched := p.Clone(p.Trunk)
	_, err := touched.Capture(t.Context())
	must(t, err)
	_, err = touched.SetUp(t.Context(), write)
	must(t, err)
	do(t, p.Clone(p.Trunk), `test ! -e "$GOMODCACHE"`)

	_, err = p.Clone(p.Trunk).Prepare(t.Context(), write)
	must(t, err)
	do(t, p.Clone(p.Trunk), `test -e "$GOMODCACHE"`)
}

func TestACheckThatFloodsFails(t *testing.T) {
	p := checkouttest.New(t, files)
	p.Sandbox.Processes = 40
	for command, want := range map[string]string{
		"trap '' PIPE; while :; do cat /dev/zero || true; done": "too much output: more than 256 MiB",
		"for i in $(seq 45); do sleep 30 & done; wait":          "too many processes",
	} {
		if check, err := p.Clone(p.Published).Check(t.Context(), command); err != nil || !strings.Contains(check.Failure, want) {
			t.Errorf("%s gave %q, %v", command, check.Failure, err)
		}
	}
}

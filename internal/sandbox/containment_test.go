package sandbox_test

import (
	"crypto/rand"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"wavestack/internal/sandbox"
)

func TestACommandFindsNoneOfTheBotsSecrets(t *testing.T) {
	canary, home, data := "canary"+rand.Text(), t.TempDir(), t.TempDir()
	plant := func(dir, name, content string) string {
		file := writeFile(t, dir, name)
		check(t, os.WriteFile(file, []byte(content), 0o600))
		return file
	}
	t.Setenv("HOME", home)
	t.Setenv("FORGE_TOKEN", canary)
	t.Setenv("https_proxy", "http://bot:"+canary+"@proxy.example.test")
	t.Setenv("GIT_CONFIG_PARAMETERS", "'http.extraheader'='"+canary+"'")
	plant(home, ".gitconfig", "[http]\nextraHeader = "+canary)
	plant(home, ".ssh/id_ed25519", canary)
	plant(data, "wavestack.db", canary)
	plant(data, "boxes/box-other/repo/work", canary)
	shown := t.TempDir()
	token := plant(shown, "token", canary)
	// /proc shows a process's environment as it started, so the test's own would hold no canary.
	neighbour := exec.CommandContext(t.Context(), "sh", "-c", "read -r line", canary)
	input, err := neighbour.StdinPipe()
	check(t, err)
	check(t, neighbour.Start())
	t.Cleanup(func() { input.Close(); _ = neighbour.Wait() })

	searches := map[string]string{
		"the environment": "env",
		"git's settings":  `git config --list; HOME=$1 git config --list`,
		"the home folder": `grep -rs '' "$1"`,
		"the data folder": `grep -rs '' "$2"`,
		"a secret's file": `grep -rs '' "$3"`,
		"/proc":           `for p in $(ls /proc | grep -x -e 1 -e 2 -e "$4"); do cat /proc/$p/cmdline /proc/$p/environ /proc/$p/root$3/token; done`,
	}
	c := sandbox.Command{Network: true, Args: []string{home, data, shown, strconv.Itoa(neighbour.Process.Pid)}}
	options := contained(t)
	options.Dir, options.Shown, options.Hidden = filepath.Join(data, "boxes"), []string{shown}, []string{home, data, token}
	box := newBox(t, options)
	for place, search := range searches {
		outside, _ := exec.CommandContext(t.Context(), "sh", append([]string{"-c", search, "sh"}, c.Args...)...).Output()
		if !strings.Contains(string(outside), canary) {
			t.Errorf("the search of %s finds nothing even outside the sandbox", place)
		}
		inside, err := shell(t, box, c, "set +e; "+search+"; true")
		if err != nil || strings.Contains(inside, canary) {
			t.Errorf("the search of %s gave %v:\n%s", place, err, inside)
		}
	}
}

func TestTooManyProcessesEndTheCommandWithItsChildren(t *testing.T) {
	options := contained(t)
	options.Processes = 40
	box := newBox(t, options)
	for _, network := range []bool{false, true} {
		expect(t, box, sandbox.Command{Network: network}, "for i in $(seq 10); do sleep 0.3 & done; wait; echo done", "done")
		_, out, waitForAll := outputPipe(t)
		c := sandbox.Command{Args: []string{"sh", "-c", "for i in $(seq 45); do setsid sleep 30 & done; wait"}, Stdout: out, Network: network}
		if err := box.Run(t.Context(), c); !errors.Is(err, sandbox.ErrTooManyProcesses) {
			t.Errorf("with Network %t: got %v", network, err)
		}
		waitForAll()
	}
	expect(t, box, sandbox.Command{Network: true}, "echo $(grep processes /proc/self/limits)", "Max processes 80 80 processes")
}

func TestTheOperatorsVariablesReachCommandsAndOutrankTheCaches(t *testing.T) {
	inBothModes(t, func(t *testing.T, options sandbox.Options) {
		options.Env = map[string]string{"GOPROXY": "https://go.example.test", "MAVEN_OPTS": "-Xmx1g"}
		c := sandbox.Command{Cache: sandbox.Cache{Dir: t.TempDir()}}
		expect(t, newBox(t, options), c, `echo $GOPROXY $MAVEN_OPTS`, "https://go.example.test -Xmx1g")
	})
}

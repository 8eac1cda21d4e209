package agent

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// locate spells a command out in real paths, and lists what the sandbox must show for it to start.
func locate(command []string) (located, needs []string, err error) {
	program, err := find(command[0])
	if err != nil {
		return nil, nil, fmt.Errorf("the agent's program %s was not found or cannot be run", command[0])
	}
	located = slices.Concat([]string{program}, command[1:])
	if isNodeScript(program) {
		node, err := find("node")
		if err != nil {
			return nil, nil, fmt.Errorf("the agent's program %s needs node, which is not on the PATH", command[0])
		}
		located, needs = slices.Insert(located, 0, node), nodeFolders(node, program)
	}
	// A script that is named as an argument has to be visible too.
	for _, arg := range located {
		if info, err := os.Stat(arg); filepath.IsAbs(arg) && err == nil && info.Mode().IsRegular() {
			needs = append(needs, arg)
		}
	}
	return located, needs, nil
}

func find(program string) (string, error) {
	path, err := exec.LookPath(program)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// findBeside looks in the folder of another program before it looks on the PATH.
func findBeside(other, program string) (string, error) {
	if path, err := find(filepath.Join(filepath.Dir(other), program)); err == nil {
		return path, nil
	}
	return find(program)
}

var nodeShebang = regexp.MustCompile(`^#!.*\benv (-S )?node\b`)

func isNodeScript(program string) bool {
	file, err := os.Open(program)
	if err != nil {
		return false
	}
	defer file.Close()
	line, _, _ := bufio.NewReader(file).ReadLine() // a file that cannot be read is no script
	return nodeShebang.Match(line)
}

// nodeFolders returns the packages among which npm has put a script, and the
// libraries of a node that has a prefix of its own, as with nvm or conda.
func nodeFolders(node, script string) (folders []string) {
	if above, _, installed := strings.Cut(script, "/node_modules/"); installed {
		folders = append(folders, above+"/node_modules")
	}
	lib := filepath.Join(node, "..", "..", "lib")
	if _, err := os.Stat(filepath.Join(lib, "node_modules")); err == nil {
		folders = append(folders, lib)
	}
	return folders
}

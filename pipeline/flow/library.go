package flow

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"wavestack/internal/textfile"
	"wavestack/pipeline/plan"
)

// Folder holds a repository's own flows/ and roles/.
const Folder = ".wavestack"

//go:embed builtin
var builtin embed.FS

// source is a flow's text, and the name of its file for messages.
type source struct{ file, text string }

// Library holds a repository's flows and roles, and the built-in ones behind them.
type Library struct {
	Roles Roles
	flows map[string]source
}

var (
	validName = regexp.MustCompile(`^[a-z][a-z0-9_-]{0,39}$`)
	ownFile   = regexp.MustCompile(`(?i)(?:^|/)(?:flows/([^/.][^/]*)\.ya?ml|roles/([^/.][^/]*)\.md)$`)
)

// Reads reports whether a file below Folder is a flow or a role.
func Reads(file string) bool {
	return ownFile.MatchString(file) && !strings.EqualFold(path.Base(file), "README.md")
}

// NewLibrary reads the files that Reads accepts, by their paths. A flow is checked only when it is asked for.
func NewLibrary(files map[string][]byte) (*Library, error) { return read(files, builtinRoles()) }

func read(files map[string][]byte, behind Roles) (*Library, error) {
	l := &Library{Roles: Roles{}, flows: map[string]source{}}
	var faults []error
	for _, file := range slices.Sorted(maps.Keys(files)) {
		text, err := textfile.Decode(file, files[file])
		if err == nil {
			err = inFile(file, l.add(file, text, behind))
		}
		faults = append(faults, err)
	}
	return l, errors.Join(faults...)
}

func (l *Library) add(file, text string, behind Roles) (err error) {
	found := ownFile.FindStringSubmatch(strings.ToLower(file))
	name, role := found[1]+found[2], plan.Role(found[2])
	_, twice := l.Roles[role]
	switch {
	case !validName.MatchString(name):
		return errors.New("the name may hold only letters, digits and dashes, and starts with a letter")
	case twice || l.flows[found[1]].file != "":
		return fmt.Errorf("another file has the name %s too", name)
	case role != "":
		l.Roles[role], err = readRole(role, text, behind[role])
	default:
		l.flows[name] = source{file, text}
	}
	return err
}

var builtins = sync.OnceValue(func() *Library {
	files := map[string][]byte{}
	names, _ := fs.Glob(builtin, "builtin/*/*") // the pattern is well formed
	for _, name := range names {
		files[name], _ = builtin.ReadFile(name) // it was just listed
	}
	l, err := read(files, nil)
	if err != nil {
		panic(err)
	}
	return l
})

func builtinRoles() Roles { return builtins().Roles }

// Spec is the flow that drafts a spec in place of building one.
const Spec = "spec"

// Names lists the flows, with the built-in ones.
func (l *Library) Names() []string { return sortedKeys(l.flows, builtins().flows) }

// Source returns the text of a flow.
func (l *Library) Source(name string) (string, error) {
	s, err := l.source(name, source{})
	return s.text, err
}

// Flow loads the flow with that name, and proves it sound.
func (l *Library) Flow(name string) (*Flow, error) {
	s, err := l.source(name, source{})
	if err != nil {
		return nil, err
	}
	return l.Check(s.file, s.text)
}

// source finds a flow. One that extends its own name means the built-in one.
func (l *Library) source(name string, asker source) (source, error) {
	name = strings.ToLower(name)
	if own, found := l.flows[name]; found && own.file != asker.file && own.text != asker.text {
		return own, nil
	}
	if s, found := builtins().flows[name]; found {
		return s, nil
	}
	names := slices.DeleteFunc(l.Names(), func(name string) bool { return name == Spec })
	return source{}, fmt.Errorf("there is no flow %q: use %s", name, oneOf(names))
}

func sortedKeys[M ~map[K]V, K ~string, V any](a, b M) []K {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}

var lineFirst = regexp.MustCompile(`(?m)^(?:line (\d+):)?`)

// inFile starts each line of an error with file:line, as compilers do.
func inFile(file string, err error) error {
	if err == nil {
		return nil
	}
	return errors.New(lineFirst.ReplaceAllStringFunc(err.Error(), func(line string) string {
		if line == "" {
			return file + ": "
		}
		return file + ":" + strings.TrimPrefix(line, "line ")
	}))
}

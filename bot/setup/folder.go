package setup

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"gopkg.in/yaml.v3"
)

//go:embed templates
var templates embed.FS

// folder is where files are added, and none is changed.
type folder struct {
	dir     string
	out     io.Writer
	created []string
}

// secret is a value, and the file that holds it or is to. The zero secret is none.
type secret struct{ File, value string }

func (f *folder) say(format string, args ...any) { fmt.Fprintf(f.out, format+"\n", args...) }

// has counts a link that leads nowhere, too.
func (f *folder) has(name string) bool {
	_, err := os.Lstat(filepath.Join(f.dir, name))
	return err == nil
}

// keep stores a secret where only the owner can read it.
func (f *folder) keep(s secret) error {
	if s.File == "" {
		return nil
	}
	return f.create(s.File, []byte(strings.TrimSpace(s.value)+"\n"), 0o700)
}

func (f *folder) render(name, source string, data any) error {
	t, err := template.New(source).Funcs(template.FuncMap{"yaml": scalar}).ParseFS(templates, "templates/"+source)
	if err != nil {
		return err
	}
	var text bytes.Buffer
	if err := t.Execute(&text, data); err != nil {
		return err
	}
	return f.create(name, text.Bytes(), 0o755)
}

// scalar quotes a line of text if YAML needs that.
func scalar(text string) (string, error) {
	written, err := yaml.Marshal(text)
	return strings.TrimSpace(string(written)), err
}

// create writes a file unless it exists. The mode is that of new folders, and without its x that of the file.
func (f *folder) create(name string, content []byte, mode fs.FileMode) error {
	path := filepath.Join(f.dir, name)
	if dir := filepath.Dir(name); !f.has(dir) {
		if err := os.MkdirAll(filepath.Dir(path), mode); err != nil {
			return err
		}
		f.created = append(f.created, filepath.Dir(path))
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode&^0o111)
	if errors.Is(err, fs.ErrExist) {
		f.say("Kept %s.", path)
		return nil
	} else if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = cmp.Or(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path)) // half a file would be kept by the next run
	}
	f.created = append(f.created, path)
	f.say("Wrote %s.", path)
	return nil
}

// takeBack removes what this run has created.
func (f *folder) takeBack() {
	for _, path := range slices.Backward(f.created) {
		if os.Remove(path) == nil {
			f.say("Removed %s again.", path)
		}
	}
}

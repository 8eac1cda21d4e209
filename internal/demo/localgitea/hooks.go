package localgitea

import (
	"bytes"
	_ "embed"
	"errors"
	"os"
	"path/filepath"
	"text/template"
)

//go:embed hook.sh.tmpl
var hookText string

// writeLeanHooks returns the folder of two hooks that take the place of Gitea's three. The third only guards refs/pull.
func (s *Server) writeLeanHooks() (string, error) {
	var hook bytes.Buffer
	paths := struct{ Program, Settings string }{s.options.Program, s.settingsFile()}
	dir := filepath.Join(s.options.Dir, "lean-hooks")
	err := errors.Join(template.Must(template.New("hook").Parse(hookText)).Execute(&hook, paths), os.Mkdir(dir, 0o700))
	for _, name := range []string{"pre-receive", "post-receive"} {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), hook.Bytes(), 0o700)) //nolint:gosec // git must run it
	}
	return dir, err
}

package checkout_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
)

// registry serves one small package to each of Go, npm and pip, and counts the downloads.
type registry struct {
	*httptest.Server
	downloads atomic.Int32
}

func newRegistry(t *testing.T) *registry {
	t.Helper()
	mux := http.NewServeMux()
	r := &registry{Server: httptest.NewServer(mux)}
	t.Cleanup(r.Close)
	index := func(path, kind, text string) {
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", kind)
			fmt.Fprint(w, text)
		})
	}
	archive := func(path string, content []byte) {
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			r.downloads.Add(1)
			w.Header().Set("Cache-Control", "max-age=31536000, immutable") // pip keeps nothing without it
			_, _ = w.Write(content)
		})
	}

	const module = "module example.test/greet\n"
	index("/example.test/greet/@v/v1.0.0.info", "application/json", `{"Version": "v1.0.0"}`)
	index("/example.test/greet/@v/v1.0.0.mod", "text/plain", module)
	archive("/example.test/greet/@v/v1.0.0.zip", zipOf(t, map[string]string{
		"example.test/greet@v1.0.0/go.mod":   module,
		"example.test/greet@v1.0.0/greet.go": `package greet; const Word = "honest"`,
	}))

	tarball := tarballOf(t, map[string]string{
		"package/package.json": `{"name": "greet", "version": "1.0.0"}`,
		"package/index.js":     `exports.word = "honest"`,
	})
	sum := sha512.Sum512(tarball)
	index("/greet", "application/json", fmt.Sprintf(`{"name": "greet", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0":
		{"name": "greet", "version": "1.0.0", "dist": {"tarball": "%s/greet.tgz", "integrity": "sha512-%s"}}}}`,
		r.URL, base64.StdEncoding.EncodeToString(sum[:])))
	archive("/greet.tgz", tarball)

	const wheel = "greet-1.0-py3-none-any.whl"
	index("/simple/greet/", "text/html", `<!DOCTYPE html><a href="/`+wheel+`">`+wheel+`</a>`)
	archive("/"+wheel, zipOf(t, map[string]string{
		"greet.py":                     `word = "honest"`,
		"greet-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: greet\nVersion: 1.0\n",
		"greet-1.0.dist-info/WHEEL":    "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
		"greet-1.0.dist-info/RECORD":   "",
	}))
	return r
}

func zipOf(t *testing.T, files map[string]string) []byte {
	t.Helper()
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for name, content := range files {
		file, err := archive.Create(name)
		must(t, err)
		_, err = io.WriteString(file, content)
		must(t, err)
	}
	must(t, archive.Close())
	return out.Bytes()
}

func tarballOf(t *testing.T, files map[string]string) []byte {
	t.Helper()
	var out bytes.Buffer
	packed := gzip.NewWriter(&out)
	archive := tar.NewWriter(packed)
	for name, content := range files {
		must(t, archive.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(content))}))
		_, err := io.WriteString(archive, content)
		must(t, err)
	}
	must(t, archive.Close())
	must(t, packed.Close())
	return out.Bytes()
}

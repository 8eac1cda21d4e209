package sandbox

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Cache is where package managers keep their downloads from one box to the next.
//
// It is a series of editions, each of which never changes once it is saved. A box
// works on a throwaway copy of the newest: an overlay where that works, else a real copy.
type Cache struct {
	// Dir holds the editions, on the same file system as the boxes. If it is empty there is no cache.
	Dir string
	// SaveAs makes what the command leaves the newest edition, if it succeeds, is the first in its
	// box to use the cache, and the newest edition has another name. Only trusted code may have this.
	SaveAs string
}

// cacheVariables point the package managers into the cache. Go's
// build cache, pip, uv, Poetry and Yarn 1 follow the first on Linux.
var cacheVariables = map[string]string{
	"XDG_CACHE_HOME": "xdg", "GOMODCACHE": "go", "npm_config_cache": "npm", "CARGO_HOME": "cargo",
	"GRADLE_USER_HOME": "gradle", "NUGET_PACKAGES": "nuget",
}

func (b *Box) cacheEnv() []string {
	env := []string{"MAVEN_OPTS=-Dmaven.repo.local=" + filepath.Join(b.inside(cacheDir), "maven")}
	for name, folder := range cacheVariables {
		env = append(env, name+"="+filepath.Join(b.inside(cacheDir), folder))
	}
	return env
}

// openCache gives the box its copy, unless it has one, and reports whether the copy is to be saved.
func (b *Box) openCache(ctx context.Context, c Cache) (save bool, err error) {
	own := filepath.Join(b.dir, cacheDir)
	if c.Dir == "" || exists(own) {
		return false, nil
	}
	if c.Dir, err = filepath.Abs(c.Dir); err != nil {
		return false, err
	}
	if err := os.Mkdir(own, 0o700); err != nil {
		return false, err
	}
	edition := b.sandbox.editions.borrow(c.Dir)
	save = c.SaveAs != "" && !strings.HasSuffix(edition, suffix(c.SaveAs))
	if edition == "" {
		return save, nil
	}
	if b.sandbox.overlays && !save {
		b.edition = edition
		return false, os.Mkdir(filepath.Join(b.dir, overlayDir), 0o700)
	}
	defer b.sandbox.editions.giveBack(edition)
	// Unlike os.CopyFS, cp keeps modes and times, and shares blocks where the file system can.
	if exec.CommandContext(ctx, "cp", "-RPp", edition+"/.", own).Run() == nil {
		return save, nil
	}
	// Half a copy could mislead a package manager, while none only costs downloads.
	return save, errors.Join(removeAll(own), os.Mkdir(own, 0o700), context.Cause(ctx))
}

// cacheMount returns the arguments with which bubblewrap shows the box's copy.
func (b *Box) cacheMount() []string {
	own := filepath.Join(b.dir, cacheDir)
	if b.edition == "" {
		return []string{"--bind", own, b.inside(cacheDir)}
	}
	return []string{"--overlay-src", b.edition, "--overlay", own, filepath.Join(b.dir, overlayDir), b.inside(cacheDir)}
}

// canOverlay tries one, since it takes bubblewrap 0.11, Linux 5.11 and a file system that suits.
func (s *Sandbox) canOverlay(ctx context.Context) bool {
	box, err := s.NewBox()
	if err != nil {
		return false
	}
	defer box.Remove()
	trial := Cache{Dir: filepath.Join(box.dir, "trial")}
	s.overlays = true
	return os.MkdirAll(filepath.Join(trial.Dir, "edition"), 0o700) == nil &&
		box.Run(ctx, Command{Args: []string{"mkdir", box.inside(cacheDir) + "/new"}, Cache: trial}) == nil
}

// editions counts the boxes that read each edition, so that none is deleted under them.
type editions struct {
	mu      sync.Mutex
	readers map[string]int
}

func suffix(name string) string { return fmt.Sprintf("-%.8x", sha256.Sum256([]byte(name))) }

// editionsIn lists a cache's editions, oldest first.
func editionsIn(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir) // a cache that cannot be read is empty
	for _, entry := range entries {
		paths = append(paths, filepath.Join(dir, entry.Name()))
	}
	return paths
}

// borrow returns the newest edition, if there is one.
func (e *editions) borrow(dir string) string {
	e.mu.Lock()
	defer e.mu.Unlock()
	all := editionsIn(dir)
	if len(all) == 0 {
		return ""
	}
	newest := all[len(all)-1]
	e.readers[newest]++
	return newest
}

func (e *editions) giveBack(edition string) {
	e.mu.Lock()
	if e.readers[edition]--; e.readers[edition] == 0 {
		delete(e.readers, edition)
	}
	e.mu.Unlock()
	e.prune(filepath.Dir(edition))
}

// save moves a folder into the cache, as its newest edition.
func (e *editions) save(folder string, c Cache) error {
	dir, err := filepath.Abs(c.Dir)
	if err != nil {
		return err
	}
	defer e.prune(dir)
	e.mu.Lock()
	defer e.mu.Unlock()
	last := 0
	if all := editionsIn(dir); len(all) > 0 {
		number, _, _ := strings.Cut(filepath.Base(all[len(all)-1]), "-")
		last, _ = strconv.Atoi(number) // it was written below
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return os.Rename(folder, filepath.Join(dir, fmt.Sprintf("%09d%s", last+1, suffix(c.SaveAs))))
}

// prune deletes the older editions that no box reads. None can start to, so the slow part needs no lock.
func (e *editions) prune(dir string) {
	e.mu.Lock()
	all := editionsIn(dir)
	unread := slices.DeleteFunc(all[:max(len(all)-1, 0)], func(edition string) bool { return e.readers[edition] > 0 })
	e.mu.Unlock()
	for _, edition := range unread {
		_ = removeAll(edition) // the next pruning tries again
	}
}

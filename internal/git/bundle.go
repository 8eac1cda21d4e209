package git

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"regexp"
)

// Bundle packs the history of commit without that of published. It returns nil if that leaves nothing.
func (r *Repo) Bundle(ctx context.Context, commit, published ID) ([]byte, error) {
	if contained, err := r.Contains(ctx, published, commit); contained || err != nil {
		return nil, err
	}
	return r.memory.recall("bundle "+string(commit+published), func() ([]byte, error) { return r.bundle(ctx, commit, published) })
}

func (r *Repo) bundle(ctx context.Context, commit, published ID) ([]byte, error) {
	ref := "refs/scratch/" + rand.Text()
	if _, err := r.text(ctx, "update-ref", ref, string(commit)); err != nil {
		return nil, err
	}
	bundle, err := r.run(ctx, command{args: []string{"bundle", "create", "--quiet", "-", ref, "^" + string(published)}})
	_, cleanup := r.text(ctx, "update-ref", "-d", ref)
	return bundle, errors.Join(err, cleanup)
}

// Unbundle adds a bundle's objects and returns its tip. The bundle may come
// from an agent, so its pack is indexed strictly, which a fetch from a bundle
// does not do in every version of git. No ref is written.
func (r *Repo) Unbundle(ctx context.Context, bundle []byte) (ID, error) {
	header, pack, _ := bytes.Cut(bundle, []byte("\n\n"))
	tip := bundleTip.FindSubmatch(header)
	if tip == nil {
		return "", errors.New("the bundle names no commit")
	}
	if _, err := r.run(ctx, command{stdin: pack, args: []string{"index-pack", "--stdin", "--fix-thin", "--strict"}}); err != nil {
		return "", err
	}
	if kind, _ := r.text(ctx, "cat-file", "-t", string(tip[1])); kind != "commit" {
		return "", cmp.Or(ctx.Err(), errors.New("the bundle does not hold the commit that it names"))
	}
	return ID(tip[1]), nil
}

var bundleTip = regexp.MustCompile(`(?m)^([0-9a-f]{40}) `)

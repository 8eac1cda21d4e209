package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"regexp"
)

// Bundle packs the history of commit without that of published. It returns nil if that leaves nothing.
// It writes the header itself, because `git bundle` takes only a commit that has a ref.
func (r *Repo) Bundle(ctx context.Context, commit, published ID) ([]byte, error) {
	if commit == published {
		return nil, nil
	}
	pack, err := r.ask(ctx, command{
		args: []string{"pack-objects", "--quiet", "--revs", "--thin", "--delta-base-offset", "--stdout"}, stdin: []byte(commit + "\n^" + published + "\n"),
	})
	const emptyPack = 32 // a header and a checksum
	if err != nil || len(pack) == emptyPack {
		return nil, err
	}
	return append([]byte("# v2 git bundle\n"+commit+" refs/bundled\n\n"), pack...), nil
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
	if !r.Has(ctx, ID(tip[1])) {
		return "", cmp.Or(ctx.Err(), errors.New("the bundle does not hold the commit that it names"))
	}
	return ID(tip[1]), nil
}

var bundleTip = regexp.MustCompile(`(?m)^([0-9a-f]{40}) `)

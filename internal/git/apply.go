package git

import "context"

// Tree returns a commit's tree.
func (r *Repo) Tree(ctx context.Context, commit ID) (ID, error) {
	tree, err := trimmed(r.ask(ctx, treeOf(commit)))
	return ID(tree), err
}

func treeOf(commit ID) command {
	return command{args: []string{"rev-parse", "--verify", "--end-of-options", string(commit) + "^{commit}^{tree}"}}
}

// MergeBases lists the newest commits that two histories share.
func (r *Repo) MergeBases(ctx context.Context, a, b ID) ([]ID, error) {
	out, err := r.askText(ctx, "merge-base", "--all", "--end-of-options", string(a), string(b))
	if saysNo(err) {
		return nil, nil
	}
	return ids(out), err
}

// Applied is the result of a three-way merge.
type Applied struct {
	// Tree holds the Conflicts with markers in them.
	Tree      ID
	Conflicts []string
	// Nothing is set if the change was there already.
	Nothing bool
}

// Apply makes the change between from and its descendant to on top of onto.
// History that to shares with one of the commits in known is not part of the change.
func (r *Repo) Apply(ctx context.Context, from, to, onto ID, known ...ID) (Applied, error) {
	before, err := r.Tree(ctx, onto)
	if err != nil {
		return Applied{}, err
	}
	// Before 2.40 git cannot be told the merge base, so a stand-in for onto gets from as its parent.
	standIn, err := r.Write(ctx, Commit{before, append([]ID{from}, known...), nobody, nobody, "base"})
	if err != nil {
		return Applied{}, err
	}
	tree, conflicts, err := r.Merge(ctx, standIn, to)
	return Applied{tree, conflicts, tree == before && len(conflicts) == 0}, err
}

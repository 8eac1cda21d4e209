# Runs in the checkout, as: hide|restore PATH...
aside=$HOME/.wavestack-hidden
exists() { [ -e "$1" ] || [ -L "$1" ]; }

case $0 in
hide)
	rm -rf "$aside"
	mkdir "$aside"
	for path; do
		! exists "$path" || mv "$path" "$aside/"
	done
	flag=--skip-worktree # so that the agent's own git sees no deletion
	;;
restore)
	for path; do
		exists "$aside/$path" || continue
		# What the agent has written there in the meantime is its work, and wins.
		if [ -d "$path" ] && [ -d "$aside/$path" ]; then
			cp -RPpf "$path/." "$aside/$path/"
			rm -rf "$path"
		fi
		exists "$path" || mv "$aside/$path" .
	done
	rm -f .git/index.lock # an agent that was stopped may have been in the middle of a git command
	flag=--no-skip-worktree
	;;
esac
git ls-files -z -- "$@" | git update-index "$flag" -z --stdin

# Runs in the sandbox, as: checkout ACTION COMMIT [ARGUMENT...]
case $1 in
clone) # OBJECTS BUNDLE
	git init --quiet --template= --initial-branch=work .
	mkdir .git/info
	printf '%s\n' "$3" >.git/objects/info/alternates
	printf '[user]\nname = agent\nemail = agent@localhost\n[gc]\nauto = 0\n[checkout]\nworkers = 0\n' >>.git/config
	# What tools leave behind is never a change, even if the project forgets to ignore it.
	printf '%s\n' node_modules/ __pycache__/ .pytest_cache/ .mypy_cache/ .ruff_cache/ .venv/ >.git/info/exclude
	[ ! -s "$4" ] || git bundle unbundle "$4"
	# A file that was committed with CRLF against its attributes would look changed for ever.
	git read-tree "$2"
	git ls-files -z --eol ':(attr:text)' ':(attr:eol=lf)' ':(attr:eol=crlf)' | tr '\n\0' '?\n' | grep -aE '^i/(crlf|mixed)' | cut -f2- |
		sed 's/[][*\\"[:space:]]/?/g; s|.*|/& -text|' >.git/info/attributes
	git reset --quiet --hard "$2"
	;;
settle) # Git reads every file that is as new as the index, at each look, until the index is written in a later second.
	sleep 1
	git update-index -q --refresh
	;;
move) # OBJECTS BUNDLE. It fails where line endings could come out otherwise than in a new clone.
	[ ! -s "$4" ] || git bundle unbundle "$4"
	git diff-tree -r -z --name-only HEAD "$2" >"$TMPDIR/moved"
	git read-tree -m -u HEAD "$2"
	git update-ref HEAD "$2"
	xargs -0r git --literal-pathspecs ls-files --eol -- <"$TMPDIR/moved" >"$TMPDIR/endings"
	if grep -qa '\.gitattributes' "$TMPDIR/moved" || grep -qaE '^i/(crlf|mixed).* attr/(text|eol)' "$TMPDIR/endings"; then exit 1; fi
	rm "$TMPDIR/moved" "$TMPDIR/endings"
	;;
forget) # what the set-up command changed, file by file, since an agent may add to a folder that it made
	git ls-files -z --others --exclude-standard | tr '\n\0' '?\n' |
		sed 's/[][*\\ ]/\\&/g; s|^|/|' >>.git/info/exclude
	git reset --quiet --hard "$2"
	;;
capture)
	rm -f .git/index.lock # an agent that ran out of time may have been in the middle of a git command
	# A generator may make its new folder a repository, of which git would record only a dangling link.
	git ls-files -z --others --exclude-standard | xargs -0 sh -c 'for f; do case $f in */) rm -rf "./$f.git" ;; esac; done' sh
	git add --all >&2
	git update-ref refs/captured "$(git -c user.name=agent -c user.email=agent@localhost commit-tree -p "$2" -m work "$(git write-tree)")"
	git bundle create --quiet - refs/captured "^$2"
	;;
esac

# Runs in the sandbox, as: checkout ACTION COMMIT [ARGUMENT...]
case $1 in
clone) # OBJECTS BUNDLE
	git init --quiet --template= --initial-branch=work .
	mkdir .git/info
	printf '%s\n' "$3" >.git/objects/info/alternates
	printf '[user]\nname = agent\nemail = agent@localhost\n[gc]\nauto = 0\n' >>.git/config
	# What tools leave behind is never a change, even if the project forgets to ignore it.
	printf '%s\n' node_modules/ __pycache__/ .pytest_cache/ .mypy_cache/ .ruff_cache/ .venv/ >.git/info/exclude
	[ ! -s "$4" ] || git bundle unbundle "$4"
	git reset --quiet --hard "$2"
	;;
forget) # what the set-up command changed
	git -c core.quotePath=false ls-files --others --exclude-standard --directory --no-empty-directory |
		sed 's/[][*?\\]/\\&/g; s|^|/|' >>.git/info/exclude
	git reset --quiet --hard "$2"
	;;
capture)
	git add --all >&2
	git update-ref refs/captured "$(git commit-tree -p "$2" -m work "$(git write-tree)")"
	git bundle create --quiet - refs/captured "^$2"
	;;
esac

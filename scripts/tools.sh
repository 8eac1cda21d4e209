#!/bin/sh
# Links each named tool into .tools/bin, fetching it if the machine lacks it.
# A tool that cannot be fetched is named with its install command. That is an
# error in CI; elsewhere the tests that need it are skipped.
set -eu

GITEA_VERSION=1.25.5
GITEA_RELEASES=${GITEA_RELEASES:-https://dl.gitea.com/gitea}
LINT_VERSION=2.12.2
CLAUDE_VERSION=2.1.358

tools=$(cd "$(dirname "$0")/.." && pwd)/.tools
mkdir -p "$tools/bin"

link() { ln -sf "$2" "$tools/bin/$1"; }

from_path() { # PROGRAM
	found=$(command -v "$1") && [ "$found" != "$tools/bin/$1" ] && link "$1" "$found"
}

from_conda() { # PROGRAM PACKAGE
	command -v micromamba >/dev/null &&
		micromamba create --quiet --yes --prefix "$tools/$1" --override-channels --channel conda-forge "$2" >&2 &&
		link "$1" "$tools/$1/bin/$1"
}

download() { # URL FILE
	if command -v curl >/dev/null; then curl -fsSL -o "$2" "$1"; else wget -q -O "$2" "$1"; fi
}

sha256() { if command -v sha256sum >/dev/null; then sha256sum "$1"; else shasum -a 256 "$1"; fi; }

from_gitea_release() {
	platform=$(go env GOHOSTOS | sed 's/darwin/darwin-10.12/')-$(go env GOHOSTARCH)
	url=$GITEA_RELEASES/$GITEA_VERSION/gitea-$GITEA_VERSION-$platform
	file=$tools/gitea-$GITEA_VERSION
	download "$url" "$file" && download "$url.sha256" "$file.sha256" || return 1
	if [ "$(sha256 "$file" | cut -d' ' -f1)" != "$(cut -d' ' -f1 "$file.sha256")" ]; then
		echo "tools: $url does not match its published checksum" >&2
		rm -f "$file"
		return 1
	fi
	chmod +x "$file" && link gitea "$file"
}

# Never taken from PATH: the tests must not touch a developer's own client.
from_npm() {
	command -v npm >/dev/null || from_conda npm nodejs || return 1
	PATH=$PATH:$tools/npm/bin npm install --silent --no-save --prefix "$tools/claude" \
		"@anthropic-ai/claude-code@$CLAUDE_VERSION" >&2 &&
		link claude "$tools/claude/node_modules/.bin/claude"
}

fetch() {
	case $1 in
	gitea) from_path gitea || from_conda gitea "gitea=$GITEA_VERSION" || from_gitea_release ;;
	bwrap) from_path bwrap || from_conda bwrap bubblewrap ;;
	claude) from_npm ;;
	golangci-lint)
		from_path golangci-lint || from_conda golangci-lint "golangci-lint=$LINT_VERSION" ||
			GOBIN=$tools/bin go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$LINT_VERSION"
		;;
	*) return 1 ;;
	esac
}

advice() {
	case $1 in
	gitea) echo "micromamba install -c conda-forge gitea, or brew install gitea" ;;
	bwrap) echo "sudo apt-get install bubblewrap, or sudo dnf install bubblewrap" ;;
	claude) echo "sudo apt-get install npm, then run make again" ;;
	golangci-lint) echo "micromamba install -c conda-forge golangci-lint" ;;
	*) echo "nothing: this script does not know that tool" ;;
	esac
}

status=0
for tool; do
	[ -x "$tools/bin/$tool" ] && continue
	echo "tools: getting $tool" >&2
	fetch "$tool" && continue
	echo "tools: cannot fetch $tool. Install it with: $(advice "$tool")" >&2
	[ -z "${CI:-}" ] || status=1
done
exit $status

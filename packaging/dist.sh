#!/bin/sh
# Builds the archives, the Debian packages and their checksums into dist/.
# VERSION, PLATFORMS and MAINTAINER can be set in the environment.
set -eu
cd "$(dirname "$0")/.."
umask 022

PLATFORMS=${PLATFORMS:-linux/amd64 linux/arm64 darwin/amd64 darwin/arm64}
MAINTAINER=${MAINTAINER:-The wavestack project}

# A commit with no tag of its own sorts after the last release.
describe() {
	git describe --tags --match 'v[0-9]*' --exact-match 2>/dev/null && return
	last=$(git describe --tags --match 'v[0-9]*' --abbrev=0 2>/dev/null || echo v0.0.0)
	commit=$(TZ=UTC git log -1 --format=%cd.%h --date=format-local:%Y%m%d%H%M) && echo "$last+git$commit"
}

version=${VERSION:-$(describe)}
version=${version#v}
case $version in
'' | [!0-9]* | *[!0-9A-Za-z.+-]*)
	echo "dist: '$version' is no version: give one as in VERSION=1.2.3" >&2
	exit 1
	;;
esac
case $PLATFORMS in *linux/*)
	command -v dpkg-deb >/dev/null || {
		echo "dist: the Debian packages need dpkg-deb: install dpkg" >&2
		exit 1
	}
	;;
esac

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
rm -rf dist
mkdir dist

wavestack() { CGO_ENABLED=0 go run -trimpath ./cmd/wavestack "$@"; }

# put copies standard input to a file, and makes the folders on the way.
put() { # MODE FILE
	mkdir -p "$(dirname "$2")" && cat >"$2" && chmod "$1" "$2"
}

# The docs, and each file that they link to.
MANUAL='*.md docs/*.md docs/images/* schemas/*.json Dockerfile .github/workflows/release.yml
	packaging/compose.yaml packaging/debian/apparmor packaging/debian/wavestack.service
	pipeline/spec/topics.txt pipeline/flow/builtin/roles/*'

manual() { # FOLDER
	for file in $MANUAL; do
		put 644 "$1/$file" <"$file"
	done
}

deb() { # ARCH FOLDER
	root=$scratch/deb-$1
	put 755 "$root/usr/bin/wavestack" <"$2/wavestack"
	put 644 "$root/usr/lib/systemd/system/wavestack.service" <packaging/debian/wavestack.service
	put 644 "$root/usr/lib/sysusers.d/wavestack.conf" <packaging/debian/sysusers.conf
	put 644 "$root/usr/share/wavestack/apparmor" <packaging/debian/apparmor
	put 644 "$root/usr/share/bash-completion/completions/wavestack" <"$scratch/bash"
	put 644 "$root/usr/share/zsh/vendor-completions/_wavestack" <"$scratch/zsh"
	put 644 "$root/usr/share/fish/vendor_completions.d/wavestack.fish" <"$scratch/fish"
	manual "$root/usr/share/doc/wavestack"
	size=$(du -sk "$root" | cut -f1)
	for script in postinst prerm postrm; do put 755 "$root/DEBIAN/$script" <"packaging/debian/$script"; done
	# To dpkg, a tilde is what puts 1.0.0~rc1 before 1.0.0.
	printf 'Version: %s\nArchitecture: %s\nMaintainer: %s\nInstalled-Size: %s\n' "$(echo "$version" | tr - '~')" "$1" "$MAINTAINER" "$size" |
		cat packaging/debian/control - >"$root/DEBIAN/control"
	dpkg-deb --root-owner-group -Zgzip -z6 --build "$root" "dist/wavestack_${version}_$1.deb" >/dev/null
}

for shell in bash zsh fish; do wavestack completion $shell >"$scratch/$shell"; done
for platform in $PLATFORMS; do
	os=${platform%/*} arch=${platform#*/}
	name=wavestack_${version}_${os}_$arch
	echo "dist: $name" >&2
	CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -trimpath -ldflags "-s -w -X main.release=v$version" -o "$scratch/$name/wavestack" ./cmd/wavestack
	manual "$scratch/$name"
	tar -czf "dist/$name.tar.gz" --owner=0 --group=0 -C "$scratch" "$name"
	if [ "$os" = linux ]; then deb "$arch" "$scratch/$name"; fi
done

cd dist
if command -v sha256sum >/dev/null; then sha256sum wavestack_*; else shasum -a 256 wavestack_*; fi >SHA256SUMS

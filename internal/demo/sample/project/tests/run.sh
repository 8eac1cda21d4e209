#!/bin/sh
# Runs the test files that it is given, or else all.
set -eu
for part in lib/*.sh; do . "$part"; done
TODO_FILE=$(mktemp)
export TODO_FILE
trap 'rm -f "$TODO_FILE"' EXIT

passed=0
expect() { # NAME WANT GOT
	[ "$2" = "$3" ] || { printf 'FAIL %s\nwant: %s\n got: %s\n' "$@" && exit 1; }
	passed=$((passed + 1))
}

[ $# -gt 0 ] || set -- tests/*_test.sh
for test; do
	: >"$TODO_FILE"
	. "./$test"
done
echo "$passed passed"

#!/bin/sh
set -eu
: "${TODO_FILE:=todo.txt}"
for part in "$(dirname "$0")"/lib/*.sh; do . "$part"; done

case ${1:-} in
add) add_item "$2" ;;
list) list_items ;;
*) echo "usage: todo.sh add TEXT | list" >&2 && exit 1 ;;
esac

#!/bin/sh
set -eu
: "${TODO_FILE:=todo.txt}"
for part in "$(dirname "$0")"/lib/*.sh; do . "$part"; done

case ${1:-} in
add) add_item "$2" ;;
list) list_items ;;
export) export_items "${2:-}" ;;
*) echo "usage: todo.sh add TEXT | list | export [STATE]" >&2 && exit 1 ;;
esac

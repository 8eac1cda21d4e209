test: sh tests/run.sh
lint: for file in todo.sh lib/*.sh tests/*.sh; do sh -n "$file"; done

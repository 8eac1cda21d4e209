add_item() { printf 'open\t%s\n' "$1" >>"$TODO_FILE"; }

list_items() { [ ! -f "$TODO_FILE" ] || cat "$TODO_FILE"; }

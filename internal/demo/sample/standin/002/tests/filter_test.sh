items=$(printf 'open\tmilk\ndone\teggs')
expect "one state" "$(printf 'done\teggs')" "$(echo "$items" | only_state done)"
expect "no state keeps all" "$items" "$(echo "$items" | only_state '')"

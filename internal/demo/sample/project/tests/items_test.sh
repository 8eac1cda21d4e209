sh todo.sh add "Water the plants"
expect "a new item is open" "$(printf 'open\tWater the plants')" "$(sh todo.sh list)"

printf 'open\tmilk, eggs\ndone\tbread\n' >"$TODO_FILE"
expect "all items" "$(printf 'state,text\nopen,"milk, eggs"\ndone,bread')" "$(sh todo.sh export)"
expect "one state" "$(printf 'state,text\ndone,bread')" "$(sh todo.sh export done)"

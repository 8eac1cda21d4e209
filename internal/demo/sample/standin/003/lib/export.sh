export_items() {
	echo state,text
	list_items | only_state "$1" | while read -r state text; do
		printf '%s,%s\n' "$state" "$(csv_field "$text")"
	done
}

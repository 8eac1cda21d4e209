package store

import (
	"strconv"
	"strings"
)

// maxRows bounds the rows of one statement, and so the shapes of it that a database must remember.
const maxRows = 32

// values gives the VALUES clause for many rows and its arguments, since each statement costs a trip to the database.
// In the shape of a row, each ? stands for the next of the item's fields.
func values[T any](items []T, shape string, fields func(T) []any) (clause string, args []any) {
	parts, rows := strings.Split(shape, "?"), make([]string, len(items))
	for i, item := range items {
		rows[i] = parts[0]
		for at, field := range fields(item) {
			args = append(args, field)
			rows[i] += "$" + strconv.Itoa(len(args)) + parts[at+1]
		}
	}
	return " VALUES " + strings.Join(rows, ", ") + " ", args
}

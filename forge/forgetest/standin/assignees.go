package standin

import (
	"cmp"
	"maps"
	"slices"
)

func listAssignees(c *call) reply {
	known := slices.SortedFunc(maps.Keys(c.repo.roles), func(a, b *user) int { return cmp.Compare(a.id, b.id) })
	return ok(page(c, filter(known, c.repo.writableBy), c.server.userView))
}

package github

import (
	recency "container/list"
	"net/http"
	"sync"
)

const (
	cacheSize = 32 << 20
	// entryOverhead stands for the key and the headers, so that empty replies count too.
	entryOverhead = 2 << 10
)

type cacheKey struct {
	account     account
	url, accept string
}

// cache keeps replies to offer their ETags, because a 304 costs no quota. Nothing
// is served from it without GitHub's word. The reply that was used longest ago goes first.
type cache struct {
	mu      sync.Mutex
	entries map[cacheKey]*recency.Element
	order   recency.List
	size    int
}

type cacheEntry struct {
	key   cacheKey
	reply reply
}

func (c *cache) get(key cacheKey) (reply, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	element := c.entries[key]
	if element == nil {
		return reply{}, false
	}
	c.order.MoveToFront(element)
	return element.Value.(cacheEntry).reply, true
}

func (c *cache) put(key cacheKey, got reply) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries == nil {
		c.entries = map[cacheKey]*recency.Element{}
	}
	if old := c.entries[key]; old != nil {
		c.remove(old)
	}
	c.entries[key] = c.order.PushFront(cacheEntry{key, got})
	c.size += len(got.body) + entryOverhead
	for c.size > cacheSize {
		c.remove(c.order.Back())
	}
}

func (c *cache) remove(element *recency.Element) {
	entry := c.order.Remove(element).(cacheEntry)
	delete(c.entries, entry.key)
	c.size -= len(entry.reply.body) + entryOverhead
}

// confirmedBy returns a kept reply with the headers of its 304, which tell of the limits as they are now.
func (r reply) confirmedBy(notModified reply) reply {
	header := notModified.header.Clone()
	for _, name := range []string{"Content-Type", "Link"} {
		if header.Get(name) == "" {
			header[name] = r.header[name]
		}
	}
	return reply{http.StatusOK, header, r.body}
}

package standin

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// ResolveThread marks the thread of an inline comment as resolved.
func (r *Repo) ResolveThread(commentID int64) {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	for _, i := range r.issues {
		if i.pull == nil {
			continue
		}
		if m := i.pull.findInline(commentID); m != nil {
			cmp.Or(m.root, m).resolved = true
			return
		}
	}
	r.server.fault("ResolveThread: %s has no inline comment %d", r.FullName(), commentID)
}

var (
	threadsQuery = regexp.MustCompile(`reviewThreads\s*\([^)]*first:\s*(\d+)`)
	queryWord    = regexp.MustCompile(`[A-Za-z_]\w*`)
	// The description does not cover GraphQL, so a query may use no other words than these.
	threadWords = strings.Fields(`owner name number cursor String Int repository pullRequest reviewThreads first after
		nodes isResolved comments fullDatabaseId pageInfo hasNextPage endCursor`)
)

// serveGraphQL answers one query: the review threads of a pull request.
func (s *Server) serveGraphQL(w http.ResponseWriter, r *http.Request) {
	var in struct {
		Query     string
		Variables threadVariables
	}
	err := json.NewDecoder(r.Body).Decode(&in)
	size := 0
	if match := threadsQuery.FindStringSubmatch(in.Query); match != nil {
		size, _ = strconv.Atoi(match[1])
	}
	_, selection, _ := strings.Cut(in.Query, "{")
	strange := slices.ContainsFunc(queryWord.FindAllString(selection, -1), func(word string) bool { return !slices.Contains(threadWords, word) })
	if err != nil || size < 1 || size > 100 || strange {
		s.fault("POST %s: unknown query %q", r.URL, in.Query)
		writeReply(w, ok(object{"errors": []object{{"message": "The stand-in does not know this query."}}}))
		return
	}
	c := &call{server: s, request: r, header: http.Header{}}
	answer := c.threads(in.Variables, size)
	maps.Copy(w.Header(), c.header)
	writeReply(w, answer)
}

type threadVariables struct {
	Owner, Name, Cursor string
	Number              int64
}

func (c *call) threads(in threadVariables, size int) reply {
	c.server.mu.Lock()
	defer c.server.mu.Unlock()
	if refusal := c.admit(anyone); refusal != nil {
		return *refusal
	}
	var i *issue
	if r := c.server.repo(in.Owner, in.Name); r != nil {
		i = r.issue(in.Number)
	}
	if i == nil || i.pull == nil {
		return ok(object{"data": object{"repository": nil}, "errors": []object{{"type": "NOT_FOUND", "message": "Could not resolve to a PullRequest."}}})
	}
	after, _ := strconv.ParseInt(in.Cursor, 10, 64)
	roots := filter(i.pull.inline, func(m *inline) bool { return m.root == nil && m.id > after && m.review.visibleTo(c.user) })
	pageInfo := object{"hasNextPage": len(roots) > size, "endCursor": nil}
	nodes := views(roots[:min(size, len(roots))], func(m *inline) object {
		// A BigInt travels as a string.
		id := strconv.FormatInt(m.id, 10)
		pageInfo["endCursor"] = id
		return object{"isResolved": m.resolved, "comments": object{"nodes": []object{{"fullDatabaseId": id}}}}
	})
	return ok(object{"data": object{"repository": object{"pullRequest": object{"reviewThreads": object{"nodes": nodes, "pageInfo": pageInfo}}}}})
}

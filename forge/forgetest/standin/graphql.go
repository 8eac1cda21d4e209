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
	if m := r.findInline(commentID); m != nil {
		cmp.Or(m.root, m).resolved = true
		return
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

// serveGraphQL answers two queries: the review threads of a pull request, and the last edits to a text.
func (s *Server) serveGraphQL(w http.ResponseWriter, r *http.Request) {
	var in struct {
		Query     string
		Variables variables
	}
	err := json.NewDecoder(r.Body).Decode(&in)
	size := 0
	if match := threadsQuery.FindStringSubmatch(in.Query); match != nil {
		size, _ = strconv.Atoi(match[1])
	}
	c := &call{server: s, request: r, header: http.Header{}}
	var answer reply
	switch {
	case err == nil && size >= 1 && size <= 100 && usesOnly(in.Query, threadWords):
		answer = c.ifAdmitted(func() reply { return c.threads(in.Variables, size) })
	case err == nil && in.Variables.ID != "" && usesOnly(in.Query, historyWords):
		answer = c.ifAdmitted(func() reply { return c.edits(in.Variables.ID) })
	default:
		s.fault("POST %s: unknown query %q", r.URL, in.Query)
		answer = ok(object{"errors": []object{{"message": "The stand-in does not know this query."}}})
	}
	maps.Copy(w.Header(), c.header)
	writeReply(w, answer)
}

func usesOnly(query string, words []string) bool {
	_, selection, _ := strings.Cut(query, "{")
	return !slices.ContainsFunc(queryWord.FindAllString(selection, -1), func(word string) bool { return !slices.Contains(words, word) })
}

type variables struct {
	Owner, Name, Cursor, ID string
	Number                  int64
}

func (c *call) ifAdmitted(answer func() reply) reply {
	c.server.mu.Lock()
	defer c.server.mu.Unlock()
	if refusal := c.admit(anyone); refusal != nil {
		return *refusal
	}
	return answer()
}

func (c *call) threads(in variables, size int) reply {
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

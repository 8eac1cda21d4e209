package standin

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
)

// servePage answers the links that the API hands out, and those to files and commits, if what they name exists.
func (s *Server) servePage(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	text, found := s.pageText(r.URL.Path)
	s.mu.Unlock()
	if !found || r.Method != http.MethodGet && r.Method != http.MethodHead {
		s.fault("%s %s: unknown route", r.Method, r.URL)
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = io.WriteString(w, text)
}

func (s *Server) pageText(path string) (text string, found bool) {
	parts := append(strings.SplitN(strings.Trim(path, "/"), "/", 5), "", "", "", "")
	owner, name, kind, subject, rest := parts[0], parts[1], parts[2], parts[3], parts[4]
	r := s.repo(owner, name)
	if r == nil {
		return path, owner == "apps" || name == "" && s.user(owner) != nil
	}
	number, _ := strconv.ParseInt(subject, 10, 64)
	switch kind {
	case "":
		return path, true
	case "issues", "pull":
		return path, r.issue(number) != nil
	case "commit":
		return path, r.resolve(subject) != ""
	case "blob", "tree":
		_, err := r.try("rev-parse", "--verify", "--end-of-options", fmt.Sprintf("%s:%s", subject, rest))
		return path, err == nil
	case "runs", "actions":
		if kind == "actions" {
			number, _ = strconv.ParseInt(strings.TrimPrefix(rest, "1/job/"), 10, 64)
		}
		return path, r.checkRun(number) != nil
	case "logs":
		if run := r.checkRun(number); run != nil && run.log != nil {
			return *run.log, true
		}
	}
	return "", false
}

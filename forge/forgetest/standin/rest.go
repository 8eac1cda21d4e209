package standin

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strconv"
	"strings"
)

// call is one request, with what its path names. Handlers run under the server's lock.
type call struct {
	*credential
	server  *Server
	request *http.Request
	params  map[string]string
	body    []byte
	// header goes out with the reply.
	header http.Header
	repo   *Repo
	issue  *issue
}

func (s *Server) serveREST(w http.ResponseWriter, r *http.Request) {
	route, params, found := findRoute(r)
	operation, err := s.description.operation(route.method, route.path)
	if !found || err != nil {
		if found {
			s.fault("%s %s: %v", r.Method, r.URL, err)
		} else {
			s.fault("%s %s: unknown route", r.Method, r.URL)
		}
		writeReply(w, notFound())
		return
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	c := &call{server: s, request: r, params: params, body: normalise(route, body), header: http.Header{}}
	var answer reply
	if err := checkRequest(operation, c); err != nil {
		s.fault("%s %s: request: %s", r.Method, r.URL, brief(err))
		answer = refuse(http.StatusUnprocessableEntity, "Invalid request.\n\n"+brief(err))
	} else {
		answer = c.run(route)
	}
	data, raw := answer.body.([]byte)
	if !raw {
		c.header.Set("Content-Type", jsonType)
		if data, err = encodeReply(operation, answer); err != nil {
			s.fault("%s %s: reply %d: %s", r.Method, r.URL, answer.status, brief(err))
		}
	}
	maps.Copy(w.Header(), c.header)
	if r.Method == http.MethodGet && answer.status == http.StatusOK {
		// The tag covers the body alone, so a full page keeps it when a further page appears.
		tag := fmt.Sprintf(`"%x"`, sha256.Sum256(data))
		w.Header().Set("ETag", "W/"+tag)
		w.Header().Set("Cache-Control", "private, max-age=60, s-maxage=60")
		if strings.Contains(r.Header.Get("If-None-Match"), tag) {
			answer.status, data = http.StatusNotModified, nil
		}
	}
	w.WriteHeader(answer.status)
	_, _ = w.Write(data)
}

// normalise rewrites two bodies that GitHub takes though its schemas leave them
// out: ghinstallation's null for no options, and go-github's bare list of labels.
func normalise(r route, body []byte) []byte {
	body = bytes.TrimSpace(body)
	switch {
	case string(body) == "null":
		return nil
	case strings.HasSuffix(r.path, "{issue_number}/labels") && bytes.HasPrefix(body, []byte("[")):
		return fmt.Appendf(nil, `{"labels":%s}`, body)
	}
	return body
}

func (c *call) run(r route) reply {
	s := c.server
	s.mu.Lock()
	defer s.mu.Unlock()
	if refusal := c.admit(r.who); refusal != nil {
		return *refusal
	}
	if !s.options.offers(r) {
		return notFound()
	}
	if owner := c.params["owner"]; owner != "" {
		if c.repo = s.repo(owner, c.params["repo"]); c.repo == nil {
			return notFound()
		}
	}
	if refusal := c.authorise(r); refusal != nil {
		return *refusal
	}
	for _, name := range []string{"issue_number", "pull_number"} {
		if c.params[name] == "" {
			continue
		}
		if c.issue = c.repo.issue(c.number(name)); c.issue == nil || name == "pull_number" && c.issue.pull == nil {
			return notFound()
		}
	}
	return r.handle(c)
}

// number is a parameter of the path, or 0.
func (c *call) number(name string) int64 {
	n, _ := strconv.ParseInt(c.params[name], 10, 64)
	return n
}

func (c *call) query(name string) string { return c.request.URL.Query().Get(name) }

// decode reads a body that has passed the description, so an error means a form that the stand-in lacks.
func (c *call) decode(into any) {
	if len(c.body) == 0 {
		return
	}
	if err := json.Unmarshal(c.body, into); err != nil {
		c.server.fault("%s %s: %v", c.request.Method, c.request.URL, err)
	}
}

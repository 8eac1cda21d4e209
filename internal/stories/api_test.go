package stories

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
)

// These types hold the fields on which Gitea's and GitHub's APIs agree.

type issue struct {
	ID          int64
	Index       int64 `json:"number"`
	Body, State string
	Reason      string `json:"state_reason"`
	User        struct{ Login string }
	Labels      []struct{ Name string }
	Pull        *struct{} `json:"pull_request"`
}

type pull struct {
	Index              int64 `json:"number"`
	Title, Body, State string
	Head, Base         struct{ Ref, Sha string }
	Mergeable          bool
	Reviewers          []struct{ Login string } `json:"requested_reviewers"`
	Stack              *struct{ Number int64 }
}

type comment struct {
	ID   int64
	Body string
	User struct{ Login string }
}

// request calls the API below the story's repository.
func (s *story) request(who person, method, path, body string) ([]byte, error) {
	req, err := http.NewRequestWithContext(s.Context(), method, s.place.api()+"/repos/"+s.repo+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header = http.Header{"Authorization": {"token " + s.place.token(who)}, "Content-Type": {"application/json"}}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	reply, err := io.ReadAll(resp.Body)
	if resp.StatusCode >= http.StatusMultipleChoices {
		err = fmt.Errorf("%s %s: %s: %s", method, path, resp.Status, reply)
	}
	return reply, err
}

func (s *story) send(who person, method, path, body string) []byte {
	s.Helper()
	return must(s.request(who, method, path, body))(s)
}

func (s *story) decode[T any](reply []byte) (value T) {
	s.Helper()
	check(s, json.Unmarshal(reply, &value))
	return value
}

func (s *story) get[T any](path string) T {
	s.Helper()
	return s.decode[T](s.send(maintainer, http.MethodGet, path, ""))
}

// list reads the issues or the pull requests, oldest first.
func (s *story) list[T any](path string, number func(T) int64) (all []T) {
	s.Helper()
	const pageSize = 30 // the default on both forges
	for page := 1; len(all) == (page-1)*pageSize; page++ {
		all = append(all, s.get[[]T](fmt.Sprintf("%s?state=all&page=%d", path, page))...)
	}
	slices.SortFunc(all, func(a, b T) int { return int(number(a) - number(b)) })
	return all
}

func quote(text string) []byte {
	quoted, _ := json.Marshal(text) // a string always encodes
	return quoted
}

func reviewJSON(event, body, lineField string, remarks []remark) string {
	var comments []string
	for _, r := range remarks {
		comments = append(comments, fmt.Sprintf(`{"path": %q, %q: 1, "body": %s}`, r.path, lineField, quote(r.text)))
	}
	return fmt.Sprintf(`{"event": %q, "body": %s, "comments": [%s]}`, event, quote(body), strings.Join(comments, ","))
}

func (s *story) statusPassed(commit string) bool {
	s.Helper()
	return s.get[struct{ State string }]("/commits/"+commit+"/status").State == "success"
}

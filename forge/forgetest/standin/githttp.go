package standin

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

var gitPath = regexp.MustCompile(`^/([^/]+)/([^/]+?)(?:\.git)?/(info/refs|git-upload-pack|git-receive-pack)$`)

// Protect refuses everyone's pushes to the branches that match. Pull requests still merge into them.
func (r *Repo) Protect(glob string) {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	r.protected = append(r.protected, glob)
}

// Unprotect undoes Protect of the same glob.
func (r *Repo) Unprotect(glob string) {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	r.protected = filter(r.protected, func(other string) bool { return other != glob })
}

func (r *Repo) isProtected(branch string) bool {
	return slices.ContainsFunc(r.protected, func(glob string) bool { return doublestar.MatchUnvalidated(glob, branch) })
}

func (s *Server) serveGit(w http.ResponseWriter, request *http.Request) {
	match := gitPath.FindStringSubmatch(request.URL.Path)
	service := match[3]
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return
	}
	pushing := service == "git-receive-pack" || request.URL.Query().Get("service") == "git-receive-pack"
	_, token, hasToken := request.BasicAuth()

	s.mu.Lock()
	r, who := s.repo(match[1], match[2]), s.credential(token)
	mayPush := r != nil && who != nil && r.writableBy(who.user) && (who.owner == nil || who.may(r, "contents", "write"))
	s.mu.Unlock()

	switch {
	case who == nil && (hasToken || pushing):
		w.Header().Set("WWW-Authenticate", `Basic realm="GitHub"`)
		http.Error(w, "Invalid username or token.", http.StatusUnauthorized)
	case r == nil:
		http.Error(w, "Repository not found.", http.StatusNotFound)
	case pushing && !mayPush:
		http.Error(w, fmt.Sprintf("Permission to %s.git denied to %s.", r.FullName(), who.user.login), http.StatusForbidden)
	case service == "git-receive-pack":
		// The reply waits for the push's effects, so that the pusher's next call sees them.
		recorder := httptest.NewRecorder()
		s.mu.Lock()
		if !r.refusePush(recorder, who, body) {
			r.backend(recorder, request, service, body)
			r.noticePushes(who.user)
		}
		s.mu.Unlock()
		maps.Copy(w.Header(), recorder.Header())
		w.WriteHeader(recorder.Code)
		_, _ = recorder.Body.WriteTo(w)
	default:
		r.backend(w, request, service, body)
	}
}

func (r *Repo) backend(w http.ResponseWriter, request *http.Request, service string, body []byte) {
	program, err := exec.LookPath("git")
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	// CGI takes no chunked body, which git sends for a large push.
	request = request.Clone(request.Context())
	request.Body, request.ContentLength, request.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
	request.URL.Path = "/" + filepath.Base(r.dir) + "/" + service
	handler := cgi.Handler{
		Path: program, Args: []string{"http-backend"}, Dir: r.dir, Stderr: io.Discard,
		Env: append(gitEnv(), "GIT_PROJECT_ROOT="+filepath.Dir(r.dir), "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=git"),
	}
	handler.ServeHTTP(w, request)
}

type refUpdate struct{ ref, commit string }

// readPush splits a push into the updates that it asks for and its pack.
func readPush(body []byte) (updates []refUpdate, pack []byte) {
	for len(body) >= 4 {
		size, err := strconv.ParseUint(string(body[:4]), 16, 16)
		if err != nil || size < 4 || int(size) > len(body) {
			return updates, body[4:]
		}
		line, _, _ := strings.Cut(string(body[4:size]), "\x00")
		if fields := strings.Fields(line); len(fields) == 3 {
			updates = append(updates, refUpdate{fields[2], fields[1]})
		}
		body = body[size:]
	}
	return updates, nil
}

// refusePush answers a push that breaks a rule, and refuses all of it. A git
// hook would not do, since it cannot word the reason that git prints for a ref.
func (r *Repo) refusePush(w http.ResponseWriter, who *credential, body []byte) bool {
	updates, pack := readPush(body)
	guardWorkflows := who.owner != nil && !who.may(r, "workflows", "write") && len(pack) > 0
	if guardWorkflows {
		// If the pack is broken, the backend will say so.
		_, _ = r.run(nil, pack, "unpack-objects", "-q")
	}
	var report, messages string
	refused := false
	for _, update := range updates {
		reason := ""
		if branch, isBranch := strings.CutPrefix(update.ref, "refs/heads/"); isBranch && r.isProtected(branch) {
			reason = "protected branch hook declined"
			messages += packet("\x02error: GH006: Protected branch update failed for " + update.ref + ".\n")
		} else if guardWorkflows {
			files, _ := r.try("log", "--format=", "--name-only", update.commit, "--not", "--all", "--", ".github/workflows")
			if file, _, _ := strings.Cut(files, "\n"); file != "" {
				reason = "refusing to allow a GitHub App to create or update workflow `" + file + "` without `workflows` permission"
			}
		}
		refused = refused || reason != ""
		report += packet("ng " + update.ref + " " + cmp.Or(reason, "atomic transaction failed") + "\n")
	}
	if refused {
		w.Header().Set("Content-Type", "application/x-git-receive-pack-result")
		_, _ = io.WriteString(w, messages+packet("\x01"+packet("unpack ok\n")+report+"0000")+"0000")
	}
	return refused
}

// packet frames data in git's protocol. On the outside, a first byte of 1 marks the report and 2 a message.
func packet(data string) string { return fmt.Sprintf("%04x%s", len(data)+4, data) }

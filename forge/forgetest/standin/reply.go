package standin

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

const (
	jsonType = "application/json; charset=utf-8"
	docsURL  = "https://docs.github.com/rest"
	maxBody  = 65536
)

// reply has a body that is sent as it is if it is []byte, and as JSON otherwise.
type reply struct {
	status int
	body   any
}

func ok(body any) reply      { return reply{http.StatusOK, body} }
func created(body any) reply { return reply{http.StatusCreated, body} }
func noContent() reply       { return reply{status: http.StatusNoContent} }
func notFound() reply        { return refuse(http.StatusNotFound, "Not Found") }

func refuse(status int, message string) reply {
	return reply{status, object{"message": message, "documentation_url": docsURL, "status": strconv.Itoa(status)}}
}

func unprocessable(message string) reply { return refuse(http.StatusUnprocessableEntity, message) }

// invalid is GitHub's "Validation Failed". The field and the message may be empty.
func invalid(resource, field, code, message string) reply {
	detail := object{"resource": resource, "code": code}
	if field != "" {
		detail["field"] = field
	}
	if message != "" {
		detail["message"] = message
	}
	return reply{http.StatusUnprocessableEntity, object{"message": "Validation Failed", "documentation_url": docsURL, "errors": []object{detail}}}
}

func tooLong(body string) bool { return utf8.RuneCountInString(body) > maxBody }

func bodyTooLong(resource string) reply {
	return invalid(resource, "body", "custom", fmt.Sprintf("body is too long (maximum is %d characters)", maxBody))
}

// writeReply is for replies that belong to no operation of the description.
func writeReply(w http.ResponseWriter, r reply) {
	w.Header().Set("Content-Type", jsonType)
	w.WriteHeader(r.status)
	_ = json.NewEncoder(w).Encode(r.body)
}

// page returns the views of the page that was asked for, and links to the others.
func page[T any](c *call, items []T, view func(T) object) []object {
	size, _ := strconv.Atoi(c.query("per_page"))
	size = min(cmp.Or(max(size, 0), 30), 100)
	current, _ := strconv.Atoi(c.query("page"))
	current = max(current, 1)
	last := (len(items) + size - 1) / size

	var links []string
	link := func(relation string, n int) {
		query := c.request.URL.Query()
		query.Set("page", strconv.Itoa(n))
		links = append(links, fmt.Sprintf(`<%s%s?%s>; rel="%s"`, c.server.URL, c.request.URL.EscapedPath(), query.Encode(), relation))
	}
	if current < last {
		link("next", current+1)
		link("last", last)
	}
	if current > 1 {
		link("prev", current-1)
		link("first", 1)
	}
	if links != nil {
		c.header.Set("Link", strings.Join(links, ", "))
	}
	if current > last {
		return []object{}
	}
	return views(items[(current-1)*size:min(current*size, len(items))], view)
}

func views[T any](items []T, view func(T) object) []object {
	all := make([]object, len(items))
	for i, item := range items {
		all[i] = view(item)
	}
	return all
}

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

func find[T any](items []*T, matches func(*T) bool) *T {
	if i := slices.IndexFunc(items, matches); i >= 0 {
		return items[i]
	}
	return nil
}

// orNull turns an unset value into JSON's null.
func orNull[T comparable](value T) any {
	var unset T
	if value == unset {
		return nil
	}
	return value
}

// since is the zero time if the request names none.
func (c *call) since() time.Time {
	since, _ := time.Parse(time.RFC3339, c.query("since"))
	return since
}

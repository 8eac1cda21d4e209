package meter

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// The version is optional, because an API's address may already end in it.
const version = `(?:/v1(?:beta|alpha)?)?`

// A key also opens batches, files, images and fine-tuning, whose cost no reply shows. Only these are served.
var (
	paidEndpoint = regexp.MustCompile(`^POST ` + version +
		`/(?:messages|responses|responses/compact|chat/completions|models/([\w.-]+):(?:generateContent|streamGenerateContent))$`)
	freeEndpoint = regexp.MustCompile(`^(?:GET ` + version + `/models|POST ` + version + `/(?:messages/count_tokens|models/[\w.-]+:countTokens))$`)
)

const maxRequest = 64 << 20

// request asks a model for a reply. Its body is kept, so that it can be sent again.
type request struct {
	original *http.Request
	model    string
	body     []byte
}

// fields are read by their exact names, as a provider reads them. A struct would take "Model" for "model".
type fields map[string]json.RawMessage

func (f fields) text(name string) (text string) {
	_ = json.Unmarshal(f[name], &text) // the provider refuses a value of another type
	return text
}

func (f fields) isSet(name string) bool { return string(f[name]) == "true" }

func (f fields) costsExtra(name string) bool {
	return !slices.Contains([]string{"", "auto", "default", "flex", "standard", "standard_only"}, f.text(name))
}

func readRequest(r *http.Request, path string) (request, error) {
	match := paidEndpoint.FindStringSubmatch(r.Method + " " + path)
	if match == nil || r.Body == nil {
		return request{}, fmt.Errorf("%s %s is closed, because its cost cannot be metered", r.Method, path)
	}
	defer r.Body.Close()
	body, err := io.ReadAll(io.LimitReader(r.Body, maxRequest))
	if err != nil {
		return request{}, err
	}
	var f fields
	if json.Unmarshal(body, &f) != nil {
		return request{}, fmt.Errorf("a request must be plain JSON of at most %d MiB", maxRequest>>20)
	}
	model := cmp.Or(match[1], f.text("model"))
	switch {
	case model == "":
		return request{}, errors.New("a request must name its model")
	case f.isSet("background"):
		return request{}, errors.New("a background request cannot be metered")
	case slices.ContainsFunc([]string{"speed", "service_tier", "serviceTier"}, f.costsExtra):
		return request{}, errors.New("a faster tier of service cannot be priced")
	case strings.HasSuffix(path, "/chat/completions") && f.isSet("stream"):
		// Of all the formats, this alone reports its usage only when asked.
		f["stream_options"] = json.RawMessage(`{"include_usage":true}`)
		body, err = json.Marshal(f)
	}
	return request{r, model, body}, err
}

// outgoing lasts as long as the call, so that a client which hangs up does not escape the bill.
func (r request) outgoing(call context.Context) *http.Request {
	out := r.original.Clone(call)
	out.Body, out.ContentLength, out.TransferEncoding = io.NopCloser(bytes.NewReader(r.body)), int64(len(r.body)), nil
	// Google's APIs take a list of the fields to return, which could leave out the usage.
	out.Header.Del("X-Goog-Fieldmask")
	query := out.URL.Query()
	query.Del("fields")
	query.Del("$fields")
	out.URL.RawQuery = query.Encode()
	return out
}

package standin

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
)

// description is GitHub's OpenAPI document. Parsing all 13 MB is slow, so each
// operation is parsed when it is first used, with just the parts that it names.
type description struct {
	Paths      map[string]map[string]json.RawMessage `json:"paths"`
	Webhooks   map[string]map[string]json.RawMessage `json:"x-webhooks"`
	Components map[string]map[string]json.RawMessage `json:"components"`

	operations sync.Map
}

var descriptions sync.Map

// once remembers the first result for a key.
func once[T any](cache *sync.Map, key string, compute func() (T, error)) (T, error) {
	result, _ := cache.LoadOrStore(key, sync.OnceValues(compute))
	return result.(func() (T, error))()
}

func describe(path string) (*description, error) {
	return once(&descriptions, path, func() (*description, error) {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		d := new(description)
		return d, json.Unmarshal(data, d)
	})
}

func (d *description) operation(method, path string) (*openapi3.Operation, error) {
	return d.parse(method+" "+path, d.Paths[path][strings.ToLower(method)])
}

func (d *description) webhook(event, action string) (*openapi3.Schema, error) {
	name := strings.Trim(strings.ReplaceAll(event+"-"+action, "_", "-"), "-")
	operation, err := d.parse(name, d.Webhooks[name]["post"])
	if err != nil {
		return nil, err
	}
	return operation.RequestBody.Value.Content.Get("application/json").Schema.Value, nil
}

var reference = regexp.MustCompile(`"#/components/(\w+)/([^"]+)"`)

func (d *description) parse(name string, raw json.RawMessage) (*openapi3.Operation, error) {
	return once(&d.operations, name, func() (*openapi3.Operation, error) {
		if raw == nil {
			return nil, fmt.Errorf("the description has no %s", name)
		}
		used := map[string]map[string]json.RawMessage{}
		d.collect(raw, used)
		data, err := json.Marshal(object{"openapi": "3.0.3", "components": used, "paths": object{"/": object{"post": raw}}})
		if err != nil {
			return nil, err
		}
		document, err := openapi3.NewLoader().LoadFromData(data)
		if err != nil {
			return nil, err
		}
		return document.Paths.Value("/").Post, nil
	})
}

func (d *description) collect(raw json.RawMessage, used map[string]map[string]json.RawMessage) {
	for _, match := range reference.FindAllSubmatch(raw, -1) {
		kind, name := string(match[1]), string(match[2])
		if used[kind] == nil {
			used[kind] = map[string]json.RawMessage{}
		}
		switch {
		case kind == "examples":
			used[kind][name] = json.RawMessage("{}")
		case used[kind][name] == nil:
			used[kind][name] = d.Components[kind][name]
			d.collect(used[kind][name], used)
		}
	}
}

func checkRequest(operation *openapi3.Operation, c *call) error {
	for name := range c.request.URL.Query() {
		if name != "page" && name != "per_page" && operation.Parameters.GetByInAndName("query", name) == nil {
			return fmt.Errorf("unknown query parameter %q", name)
		}
	}
	// GitHub reads a body as JSON whatever its declared type.
	request := c.request.Clone(c.request.Context())
	request.Header, request.Body = http.Header{}, io.NopCloser(bytes.NewReader(c.body))
	if len(c.body) > 0 {
		request.Header.Set("Content-Type", "application/json")
	}
	return openapi3filter.ValidateRequest(request.Context(), &openapi3filter.RequestValidationInput{
		Request: request, PathParams: c.params,
		Route:   &routers.Route{Spec: &openapi3.T{}, PathItem: &openapi3.PathItem{}, Operation: operation},
		Options: &openapi3filter.Options{SkipSettingDefaults: true},
	})
}

// encodeReply returns a body even if it does not fit, so that a test can go on to show more.
func encodeReply(operation *openapi3.Operation, r reply) ([]byte, error) {
	response := operation.Responses.Status(r.status)
	var schema *openapi3.Schema
	if response != nil {
		if media := response.Value.Content.Get("application/json"); media != nil {
			schema = media.Schema.Value
		}
	}
	switch {
	// Any operation can be refused, though few list all the ways.
	case response == nil && r.status < http.StatusBadRequest:
		return nil, fmt.Errorf("the status %d is not described", r.status)
	case schema != nil:
		return encode(schema, r.body)
	case r.body == nil:
		return nil, nil
	}
	return json.Marshal(r.body)
}

// encode shapes a value to a schema, and checks the result.
func encode(schema *openapi3.Schema, value any) ([]byte, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	var plain any
	if err := json.Unmarshal(data, &plain); err != nil {
		return nil, err
	}
	plain = shape(plain, schema)
	if data, err = json.Marshal(plain); err != nil {
		return nil, err
	}
	return data, schema.VisitJSON(plain)
}

// brief cuts off the schema and the value, which kin-openapi prints in full.
func brief(err error) string {
	message, _, _ := strings.Cut(err.Error(), "\nSchema:")
	return message
}

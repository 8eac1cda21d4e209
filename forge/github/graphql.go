package github

import (
	"context"
	"net/http"

	"wavestack/forge"
)

// query asks GraphQL, and returns the data of its reply.
func (r *repo) query[Data any](ctx context.Context, text string, variables map[string]any) (Data, error) {
	var reply struct {
		Data   Data
		Errors []queryError
	}
	_, err := r.call(ctx, http.MethodPost, r.site.graphQL.String(), map[string]any{"query": text, "variables": variables}, &reply)
	if err == nil && len(reply.Errors) > 0 {
		err = reply.Errors[0]
	}
	return reply.Data, err
}

// queryError is a failure that GraphQL reports with a 200.
type queryError struct{ Type, Message string }

func (e queryError) Error() string { return "GitHub answered: " + e.Message }

// Is sorts the error into the kinds of the forge package.
func (e queryError) Is(kind error) bool {
	switch e.Type {
	case "NOT_FOUND":
		return kind == forge.ErrNotFound
	case "RATE_LIMITED", "RATE_LIMIT", "SERVICE_UNAVAILABLE":
		return kind == forge.ErrUnavailable
	}
	return false
}

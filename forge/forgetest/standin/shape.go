package standin

import (
	"math"
	"slices"

	"github.com/getkin/kin-openapi/openapi3"
)

// object is a JSON object.
type object = map[string]any

// shape gives decoded JSON the outline that all the schemas describe. It adds
// the required fields that are missing and drops those that no schema names, so
// one view serves for a list, a single reply and a webhook, and a client cannot
// lean on a field that GitHub leaves out there. It changes no value.
func shape(value any, schemas ...*openapi3.Schema) any {
	schemas = flatten(value, schemas)
	switch value := value.(type) {
	case []any:
		var items []*openapi3.Schema
		for _, schema := range schemas {
			if schema.Items != nil {
				items = append(items, schema.Items.Value)
			}
		}
		for i := range value {
			value[i] = shape(value[i], items...)
		}
	case object:
		shapeObject(value, schemas)
	}
	return value
}

func shapeObject(value object, schemas []*openapi3.Schema) {
	fields := map[string][]*openapi3.Schema{}
	var required []string
	for _, schema := range schemas {
		required = append(required, schema.Required...)
		for name, field := range schema.Properties {
			fields[name] = append(fields[name], field.Value)
		}
	}
	if len(fields) == 0 {
		return
	}
	for _, name := range required {
		if _, given := value[name]; !given {
			value[name] = filler(fields[name])
		}
	}
	for name, field := range value {
		// The description requires a few fields that it does not describe.
		if fields[name] == nil && !slices.Contains(required, name) {
			delete(value, name)
		} else {
			value[name] = shape(field, fields[name]...)
		}
	}
}

// flatten adds the parts of each allOf, and the nearest choice of each oneOf and anyOf.
func flatten(value any, schemas []*openapi3.Schema) []*openapi3.Schema {
	var all []*openapi3.Schema
	for _, schema := range schemas {
		var parts []*openapi3.Schema
		for _, part := range schema.AllOf {
			parts = append(parts, part.Value)
		}
		if choices := slices.Concat(schema.OneOf, schema.AnyOf); len(choices) > 0 {
			parts = append(parts, slices.MinFunc(choices, func(a, b *openapi3.SchemaRef) int {
				return distance(value, a.Value) - distance(value, b.Value)
			}).Value)
		}
		all = append(append(all, schema), flatten(value, parts)...)
	}
	return all
}

// distance counts the fields that shaping would add or drop.
func distance(value any, schema *openapi3.Schema) int {
	fields, isObject := value.(object)
	_, isArray := value.([]any)
	if isObject != schema.Type.Is("object") || isArray != schema.Type.Is("array") {
		return math.MaxInt32
	}
	count := 0
	for _, name := range schema.Required {
		if _, given := fields[name]; !given {
			count++
		}
	}
	for name := range fields {
		if schema.Properties[name] == nil {
			count++
		}
	}
	return count
}

// filler is the emptiest value that the schemas allow.
func filler(schemas []*openapi3.Schema) any {
	if !slices.ContainsFunc(schemas, func(s *openapi3.Schema) bool { return !s.Nullable }) {
		return nil
	}
	for _, schema := range flatten(nil, schemas) {
		switch {
		case len(schema.Enum) > 0:
			return schema.Enum[0]
		case schema.Format == "date-time":
			return "2020-01-01T00:00:00Z"
		case schema.Type.Is("string"):
			return ""
		case schema.Type.Is("integer"), schema.Type.Is("number"):
			return 0.0
		case schema.Type.Is("boolean"):
			return false
		case schema.Type.Is("array"):
			return []any{}
		}
	}
	return object{}
}

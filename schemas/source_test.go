package schemas_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path/filepath"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"wavestack/pipeline/flow"
)

// source is the loaders' declarations, by package.Name. It is read from their files, since
// reflection sees no comments, constants or private types.
type source struct {
	types map[string]*ast.TypeSpec
	// words are the constants of each type.
	words map[string][]any
}

func readSource(t *testing.T) source {
	t.Helper()
	s := source{map[string]*ast.TypeSpec{}, map[string][]any{}}
	for _, dir := range []string{"../config", "../pipeline/flow"} {
		names, err := filepath.Glob(dir + "/*.go")
		check(t, err)
		for _, name := range names {
			file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments|parser.SkipObjectResolution)
			check(t, err)
			if !strings.HasSuffix(name, "_test.go") {
				s.add(file)
			}
		}
	}
	s.types["flow.Row"] = s.types["flow.row"] // the parameter of flow.document
	// A flow names its own stages, and can ask for only some of the jobs.
	s.words["flow.Name"] = nil
	s.words["flow.Job"] = []any{flow.Checks, flow.Red, flow.Command, flow.FirstLine, flow.Fits}
	return s
}

func (s source) add(file *ast.File) {
	prefix := file.Name.Name + "."
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			return false
		case *ast.TypeSpec:
			s.types[prefix+node.Name.Name] = node
		case *ast.ValueSpec:
			if kind, ok := node.Type.(*ast.Ident); ok && len(node.Values) == 1 {
				if word, ok := node.Values[0].(*ast.BasicLit); ok {
					s.words[prefix+kind.Name] = append(s.words[prefix+kind.Name], strings.Trim(word.Value, `"`))
				}
			}
		}
		return true
	})
}

func nothing() *jsonschema.Schema { return &jsonschema.Schema{Not: &jsonschema.Schema{}} }

// named returns the schema of a type. Those that decode themselves are spelt out.
func (s source) named(pkg, name string) *jsonschema.Schema {
	switch full := pkg + "." + name; {
	case name == "string", full == "plan.Role":
		return &jsonschema.Schema{Type: "string"}
	case name == "bool":
		return &jsonschema.Schema{Type: "boolean"}
	case name == "int", name == "int64":
		return &jsonschema.Schema{Type: "integer"}
	case name == "float64":
		return &jsonschema.Schema{Type: "number"}
	case full == "time.Duration":
		return &jsonschema.Schema{Type: "string", Pattern: `^([0-9.]+(ns|us|ms|s|m|h))+$`}
	case full == "flow.Schema":
		return &jsonschema.Schema{Type: "object"}
	case full == "config.Database":
		return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{{Type: "string"}, s.named(pkg, "Secret")}}
	case s.types[full] == nil:
		panic("there is no schema for the type " + full)
	default:
		schema := s.of(pkg, s.types[full].Type)
		if schema.Enum = s.words[full]; full == "config.Secret" {
			schema.MinProperties, schema.MaxProperties = new(1), new(1)
		}
		return schema
	}
}

func (s source) of(pkg string, t ast.Expr) *jsonschema.Schema {
	switch t := t.(type) {
	case *ast.Ident:
		return s.named(pkg, t.Name)
	case *ast.SelectorExpr:
		return s.named(t.X.(*ast.Ident).Name, t.Sel.Name)
	case *ast.StarExpr:
		return s.of(pkg, t.X)
	case *ast.ArrayType:
		return &jsonschema.Schema{Type: "array", Items: s.of(pkg, t.Elt)}
	case *ast.MapType:
		schema := &jsonschema.Schema{Type: "object", AdditionalProperties: s.of(pkg, t.Value)}
		if keys := s.of(pkg, t.Key); keys.Enum != nil {
			schema.PropertyNames = keys
		}
		return schema
	default:
		return s.object(pkg, t.(*ast.StructType))
	}
}

// goName matches what may be a field's name in a comment.
var goName = regexp.MustCompile(`\b[A-Z]\w+\b`)

func (s source) object(pkg string, t *ast.StructType) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}, AdditionalProperties: nothing()}
	keys := map[string]string{}
	for _, field := range t.Fields.List {
		if field.Tag == nil {
			continue
		}
		tag, _ := strconv.Unquote(field.Tag.Value)
		switch key := reflect.StructTag(tag).Get("yaml"); key {
		case "-":
		case ",inline":
			maps.Copy(schema.Properties, s.of(pkg, field.Type).Properties)
		default:
			keys[field.Names[0].Name], schema.Properties[key] = key, s.of(pkg, field.Type)
			schema.Properties[key].Description = strings.Join(strings.Fields(field.Doc.Text()), " ")
		}
	}
	for _, property := range schema.Properties {
		property.Description = goName.ReplaceAllStringFunc(property.Description, func(word string) string {
			if key, known := keys[word]; known {
				return "`" + key + "`"
			}
			return word
		})
	}
	return schema
}

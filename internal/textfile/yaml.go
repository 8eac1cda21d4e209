package textfile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"strings"
	"time"

	"gopkg.in/yaml.v3"
)

// DecodeYAML fills into from YAML or JSON. An unknown key is an error, so that
// a typo is never ignored. An error lists its faults one a line.
func DecodeYAML[T any](text string, into *T) error {
	if len(text) > maxYAML {
		return fmt.Errorf("the YAML is larger than %d MiB", maxYAML>>20)
	}
	text = spellOutEscapes(text)
	var root yaml.Node
	if err := yaml.Unmarshal([]byte(text), &root); err != nil || len(root.Content) == 0 {
		return inPlainWords(err)
	}
	if err := checkLimits(&root); err != nil {
		return err
	}
	if err := checkShape(root.Content[0], reflect.TypeFor[T](), ""); err != nil {
		return err
	}
	// Only a decoder can refuse the unknown keys that an alias brings, so the text is parsed again.
	decoder := yaml.NewDecoder(strings.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(into); err != nil {
		return inPlainWords(err)
	}
	var extra yaml.Node // a closing --- starts an empty document
	if err := decoder.Decode(&extra); !errors.Is(err, io.EOF) && (err != nil || extra.Content[0].ShortTag() != "!!null") {
		return errors.New("more follows the first document: join the parts into one")
	}
	return nil
}

// jsonEscape matches an escaped backslash too, so that its second half starts no escape.
var jsonEscape = regexp.MustCompile(`\\[\\/]|\\u[dD][89abAB]\w\w\\u[dD]\w\w\w`)

// spellOutEscapes replaces the two escapes of JSON that the YAML parser
// refuses: \/ and the pairs that stand for emoji.
func spellOutEscapes(text string) string {
	if !json.Valid([]byte(text)) {
		return text
	}
	return jsonEscape.ReplaceAllStringFunc(text, func(escape string) string {
		var char string
		if escape == `\\` || json.Unmarshal([]byte(`"`+escape+`"`), &char) != nil {
			return escape
		}
		return char
	})
}

var unknownField = regexp.MustCompile(`field (.*) not found in type .*`)

// unevenBlock allows for the parser's naming the line of the block, and not that of the slip.
const unevenBlock = "the indentation is uneven in the block that starts here: line up its entries, and put nothing after a closing quote or bracket"

// syntaxHints give the usual causes of the parser's vaguest errors.
var syntaxHints = strings.NewReplacer(
	"found character that cannot start any token",
	"unexpected character: indent with spaces, leave out code fences, and quote a value that starts with @, % or `",
	"mapping values are not allowed in this context",
	"unexpected colon: check the indentation and the plain space after each key, and quote a value that holds a colon",
	"did not find expected alphabetic or numeric character",
	"unexpected character: quote a value that starts with * or &",
	"did not find expected key", unevenBlock,
	"did not find expected '-' indicator", unevenBlock,
	"control characters are not allowed",
	"the file holds a control character, or is in another encoding such as UTF-16: save it as plain UTF-8 text",
)

func inPlainWords(err error) error {
	if err == nil {
		return nil
	}
	message := syntaxHints.Replace(strings.TrimPrefix(err.Error(), "yaml: "))
	if typeErr, ok := errors.AsType[*yaml.TypeError](err); ok {
		message = strings.Join(typeErr.Errors, "\n")
	}
	return errors.New(unknownField.ReplaceAllString(message, `unknown key "$1"`))
}

// checkShape names each key that is unknown, or whose value is of the wrong kind. The
// decoder's own errors name a Go type in place of the key, and repeat the value, which
// may be a secret.
func checkShape(node *yaml.Node, t reflect.Type, key string) error {
	var faults []error
	switch {
	case reflect.PointerTo(t).Implements(reflect.TypeFor[yaml.Unmarshaler]()):
	case t.Kind() == reflect.Pointer:
		return checkShape(node, t.Elem(), key)
	case node.Kind == yaml.SequenceNode && t.Kind() == reflect.Slice:
		for i, item := range node.Content {
			faults = append(faults, checkShape(item, t.Elem(), fmt.Sprintf("%s[%d]", key, i)))
		}
	case node.Kind == yaml.MappingNode && (t.Kind() == reflect.Map || t.Kind() == reflect.Struct):
		for i := 0; i < len(node.Content); i += 2 {
			name := node.Content[i]
			if inner := typeUnder(t, name.Value); inner != nil {
				faults = append(faults, checkShape(node.Content[i+1], inner, strings.TrimPrefix(key+"."+name.Value, ".")))
			} else if name.ShortTag() != "!!merge" {
				faults = append(faults, unknownKey(name, t))
			}
		}
	case node.Decode(reflect.New(t).Interface()) != nil,
		t.Kind() == reflect.Int && node.ShortTag() == "!!float": // the decoder would drop the fraction
		return fmt.Errorf("line %d: %s must be %s", node.Line, cmp.Or(key, "the file"), describe(t))
	}
	return errors.Join(faults...)
}

func describe(t reflect.Type) string {
	if t == reflect.TypeFor[time.Duration]() {
		return "a duration with its unit, like 90s or 5m"
	}
	switch t.Kind() {
	case reflect.String:
		return "text"
	case reflect.Bool:
		return "true or false"
	case reflect.Float64:
		return "a number"
	case reflect.Slice:
		return "a list, like [a, b]"
	case reflect.Map, reflect.Struct:
		return `a set of "key: value" pairs`
	default:
		return "a whole number"
	}
}

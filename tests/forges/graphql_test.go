//go:build clients && unix

package forges

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// object is a GraphQL object. A value is a scalar, an object, a list of objects, a resolver or an error.
type object map[string]any

// resolver gives the value of a field that has arguments.
type resolver func(field) any

// forbidden is the error of a field that the token may not read.
type forbidden struct{}

func (forbidden) Error() string { return "Resource not accessible by personal access token" }

// field is one field of a query, or a fragment.
type field struct {
	alias, name string
	// onType is set for a fragment.
	onType string
	// arguments has the scalars of each argument. Those inside an input object are listed like the others.
	arguments map[string][]string
	fields    []field
}

func (f field) text(argument string) string { return strings.Join(f.arguments[argument], "") }

func (f field) number(argument string) int {
	number, _ := strconv.Atoi(f.text(argument))
	return number
}

// allows reports whether an argument is absent, or has a value.
func (f field) allows(argument, value string) bool {
	return f.arguments[argument] == nil || slices.Contains(f.arguments[argument], value)
}

func (f field) selects(name string) bool {
	return slices.ContainsFunc(f.fields, func(inner field) bool { return inner.name == name })
}

var graphQLToken = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\w+|\.\.\.|[(){}:]`)

// tokens is the rest of a query.
type tokens []string

func (t *tokens) next() string {
	first := (*t)[0]
	*t = (*t)[1:]
	return first
}

// take drops the next token if it is the given one.
func (t *tokens) take(token string) bool { return (*t)[0] == token && t.next() != "" }

func (t *tokens) field() field {
	f := field{name: t.next(), arguments: map[string][]string{}}
	f.alias = f.name
	if f.name == "..." && t.take("on") {
		f.onType = t.next()
	} else if t.take(":") {
		f.name = t.next()
	}
	if t.take("(") {
		for argument := ""; !t.take(")"); {
			switch token := t.next(); {
			case t.take(":"):
				argument = token
			case token != "{" && token != "}":
				_ = json.Unmarshal([]byte(token), &token) // Only a string changes.
				f.arguments[argument] = append(f.arguments[argument], token)
			}
		}
	}
	if t.take("{") {
		for !t.take("}") {
			f.fields = append(f.fields, t.field())
		}
	}
	return f
}

// execution answers one query.
type execution struct{ errors []object }

// value returns what a field selects of a value. As on a forge, an unknown field is an error.
func (e *execution) value(f field, value any, path []string) any {
	switch value := value.(type) {
	case resolver:
		return e.value(f, value(f), path)
	case error:
		failure := object{"message": value.Error(), "path": path}
		if errors.Is(value, forbidden{}) {
			failure["type"] = "FORBIDDEN"
		}
		e.errors = append(e.errors, failure)
		return nil
	case []object:
		list := []any{}
		for _, item := range value {
			list = append(list, e.value(f, item, path))
		}
		return list
	case object:
		if value == nil {
			return nil
		}
		selected := object{}
		e.fill(selected, f.fields, value, path)
		return selected
	}
	return value
}

func (e *execution) fill(selected object, fields []field, from object, path []string) {
	for _, f := range fields {
		if f.onType != "" {
			if from["__typename"] == f.onType {
				e.fill(selected, f.fields, from, path)
			}
			continue
		}
		value, known := from[f.name]
		if !known {
			value = errors.New("there is no field " + f.name)
		}
		selected[f.alias] = e.value(f, value, append(slices.Clip(path), f.alias))
	}
}

func serveGraphQL(w http.ResponseWriter, r *http.Request, root object) {
	request, ok := decode[struct{ Query string }](w, r)
	if !ok {
		return
	}
	query := tokens(graphQLToken.FindAllString(request.Query, -1))
	var e execution
	answer := object{"data": e.value(query.field(), root, nil)}
	if e.errors != nil {
		answer["errors"] = e.errors
	}
	reply(w, http.StatusOK, answer)
}

// connection gives a list in pages. A cursor is an offset.
func (s *standIn) connection(nodes []object) resolver {
	return func(f field) any {
		start := min(f.number("after"), len(nodes))
		end := min(start+min(cmp.Or(f.number("first"), s.pageSize), s.pageSize), len(nodes))
		return object{"nodes": nodes[start:end], "pageInfo": object{"hasNextPage": end < len(nodes), "endCursor": strconv.Itoa(end)}}
	}
}

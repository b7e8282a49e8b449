//go:build clients && unix

package forges

import (
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strconv"
)

// query is the text of a GraphQL request, or a part of that.
type query string

const quotedText = `"(?:[^"\\]|\\.)*"`

// has reports whether the query has a field or an argument.
func (q query) has(name string) bool {
	return regexp.MustCompile(`\b` + name + `\b`).MatchString(string(q))
}

// texts returns the value of an argument that is a string, or a list of them.
func (q query) texts(name string) []string {
	argument := regexp.MustCompile(`\b` + name + `: \[?((?:` + quotedText + `,?)+)`).FindStringSubmatch(string(q))
	if argument == nil {
		return nil
	}
	var values []string
	_ = json.Unmarshal([]byte("["+argument[1]+"]"), &values) // Bad escapes match nothing.
	return values
}

// allows reports whether an argument is absent, or has a value.
func (q query) allows(name, value string) bool {
	values := q.texts(name)
	return values == nil || slices.Contains(values, value)
}

// number returns the first number that an argument has, quoted or not, or else 0.
func (q query) number(name string) int {
	argument := regexp.MustCompile(`\b` + name + `: "?(\d+)`).FindStringSubmatch(string(q))
	if argument == nil {
		return 0
	}
	number, _ := strconv.Atoi(argument[1])
	return number
}

// connection is one page of a list.
type connection[Node any] struct {
	Nodes    []Node `json:"nodes"`
	PageInfo struct {
		HasNextPage bool   `json:"hasNextPage"`
		EndCursor   string `json:"endCursor"`
	} `json:"pageInfo"`
}

// pageOf returns the page that a query asks for, of the wanted pull requests, newest first.
func pageOf[Node any](s *standIn, q query, wanted func(*pull) bool, describe func(*pull) Node) connection[Node] {
	var page connection[Node]
	size := min(q.number("first"), s.pageSize)
	after := q.number("after")
	for _, p := range slices.Backward(s.pulls) {
		if !wanted(p) || after != 0 && p.number >= after {
			continue
		}
		if len(page.Nodes) == size {
			page.PageInfo.HasNextPage = true
			break
		}
		page.Nodes = append(page.Nodes, describe(p))
		page.PageInfo.EndCursor = strconv.Itoa(p.number)
	}
	return page
}

// object is a JSON object whose keys the query chooses.
type object map[string]json.RawMessage

func encode[Value any](value Value) json.RawMessage {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return encoded
}

// selected drops every field that the query does not name.
func (q query) selected(value json.RawMessage) json.RawMessage {
	var fields object
	if json.Unmarshal(value, &fields) == nil && fields != nil {
		for name, field := range fields {
			fields[name] = q.selected(field)
			if !q.has(name) {
				delete(fields, name)
			}
		}
		return encode(fields)
	}
	var list []json.RawMessage
	if json.Unmarshal(value, &list) == nil {
		for i, item := range list {
			list[i] = q.selected(item)
		}
		return encode(list)
	}
	return value
}

// answer replies with what the query has selected of one top-level field.
func (q query) answer(w http.ResponseWriter, name string, fields object) {
	reply(w, http.StatusOK, object{"data": q.selected(encode(object{name: encode(fields)}))})
}

// decode reads a request's body. It has replied if that is not JSON.
func decode[Body any](w http.ResponseWriter, r *http.Request) (body Body, ok bool) {
	if r.Header.Get("Content-Type") == "" || json.NewDecoder(r.Body).Decode(&body) != nil {
		refuse(w, http.StatusBadRequest, "the body is not JSON")
		return body, false
	}
	return body, true
}

func reply[Body any](w http.ResponseWriter, status int, body Body) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(encode(body))
}

type message struct {
	Message string `json:"message"`
}

func refuse(w http.ResponseWriter, status int, why string) { reply(w, status, message{why}) }

// refuseQuery fails as GraphQL does, with a status of success.
func refuseQuery(w http.ResponseWriter, why string) {
	reply(w, http.StatusOK, object{"errors": encode([]message{{why}})})
}

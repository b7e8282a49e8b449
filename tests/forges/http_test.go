//go:build clients && unix

package forges

import (
	"encoding/json"
	"io"
	"net/http"
)

func encode[Value any](value Value) json.RawMessage {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return encoded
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
	reply(w, http.StatusOK, object{"errors": []message{{why}}})
}

func serveLog(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/plain")
	_, _ = io.WriteString(w, jobLog)
}

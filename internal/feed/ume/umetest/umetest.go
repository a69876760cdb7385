// Package umetest is a stand-in for a ZTE UME, with the faults that one is known to have.
package umetest

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/coder/websocket"
	"github.com/google/uuid"
	"github.com/tidwall/gjson"
)

// The account that the server takes.
const (
	Username = "north"
	Password = "ume-Pass-2291"
)

// Fault is a way in which a list goes wrong after its first page.
type Fault string

// The faults.
const (
	NoMarker     Fault = "no marker"
	RepeatedPage Fault = "repeated page"
	NullIterator Fault = "null iterator"
	ErrorAsOK    Fault = "error with status 200"
	LoginPage    Fault = "HTML with status 200"
)

// State is what the server holds and how it behaves. Rows are JSON objects.
type State struct {
	NEs, Alarms, Nodes, Links []string

	Fault        Fault
	Token        string // the one that is valid; empty it to end the session
	Subscription string // likewise
	RefuseSocket int    // the status with which upgrades are refused, if not zero

	Logins, Renewals, Logouts, Subscribes, Pulls int
}

// Server is a running stand-in. It serves HTTPS, and lists two rows to a page.
type Server struct {
	URL, CAFile string

	mu     sync.Mutex
	state  State
	socket *websocket.Conn
}

// Start runs a server until the test ends.
func Start(t testing.TB, state State) *Server {
	s := &Server{state: state, CAFile: filepath.Join(t.TempDir(), "ca.pem")}
	web := httptest.NewUnstartedServer(s)
	web.Config.ErrorLog = log.New(io.Discard, "", 0)
	web.StartTLS()
	t.Cleanup(func() { s.Drop(); web.Close() })
	if err := os.WriteFile(s.CAFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: web.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	s.URL = web.URL
	return s
}

// Change alters the state.
func (s *Server) Change(change func(*State)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.state)
}

// State is a copy of the state.
func (s *Server) State() (state State) {
	s.Change(func(now *State) { state = *now })
	return state
}

// Push sends a frame, and reports whether a client was there to send it to.
func (s *Server) Push(frame string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.socket != nil && s.socket.Write(context.Background(), websocket.MessageText, []byte(frame)) == nil
}

// Drop cuts the websocket.
func (s *Server) Drop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.socket != nil {
		_ = s.socket.CloseNow()
		s.socket = nil
	}
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	s.mu.Lock()
	status, text := s.answer(w, r, gjson.ParseBytes(body))
	s.mu.Unlock()
	if status != http.StatusSwitchingProtocols {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, text)
	}
}

func (s *Server) answer(w http.ResponseWriter, r *http.Request, body gjson.Result) (int, string) {
	st := &s.state
	step := r.Method + " " + r.URL.Path[strings.LastIndexAny(r.URL.Path, ":/")+1:]
	switch {
	case r.ProtoMajor != 1 || r.Header.Get("Content-Type") != "application/yang-data+json;charset=UTF-8":
		return http.StatusUnsupportedMediaType, ""
	case step == "POST oauth_token":
		if body.Get("login-info.user-name").Str != Username || body.Get("login-info.value").Str != Password {
			return http.StatusUnauthorized, "bad login: " + body.Raw
		}
		st.Logins, st.Token = st.Logins+1, uuid.NewString()
		return http.StatusOK, `{"output":{"result":{"AccessToken":"` + st.Token + `","Expires":"600"}}}`
	case st.Token == "" || r.Header.Get("accessToken") != st.Token:
		return http.StatusForbidden, "unknown token " + r.Header.Get("accessToken")
	}
	switch step {
	case "POST oauth_handshake":
		st.Renewals++
		return http.StatusNoContent, ""
	case "DELETE oauth_token":
		st.Logouts, st.Token = st.Logouts+1, ""
		return http.StatusNoContent, ""
	case "GET network-elements":
		return s.page(w, r, `{"zte-resources-module:network-elements":{"network-element":[%s]}}`, st.NEs)
	case "GET alarm-list":
		if r.FormValue("is-uncleared") != "false" {
			return http.StatusBadRequest, "that asks for history"
		} else if r.FormValue("marker") == "" {
			st.Pulls++
		}
		return s.page(w, r, `{"zte-alarms:alarm-list":{"alarm":[%s]}}`, st.Alarms)
	case "GET TopoNodes":
		return http.StatusOK, `{"TopoNodes":{"TopoNode":[` + strings.Join(st.Nodes, ",") + `]}}`
	case "GET TopologicalLinks":
		return http.StatusOK, `{"topological-links":[` + strings.Join(st.Links, ",") + `]}`
	case "POST establish-subscription":
		if st.Subscription != "" {
			return http.StatusBadRequest, `{"errors":{"error":[{"error-message":"topic subscription already exists, id:` + st.Subscription + `"}]}}`
		}
		st.Subscribes, st.Subscription = st.Subscribes+1, uuid.NewString()
		text, _ := json.Marshal(map[string]map[string]string{"output": {"id": st.Subscription, "uri": "wss://" + r.Host + "/stream/" + st.Subscription}})
		return http.StatusOK, string(text)
	case "POST delete-subscription":
		if body.Get("input.id").Str != st.Subscription {
			return http.StatusBadRequest, "the subscription does not exist"
		}
		st.Subscription = ""
		return http.StatusNoContent, ""
	case "GET " + st.Subscription:
		if st.RefuseSocket != 0 {
			return st.RefuseSocket, ""
		}
		if socket, err := websocket.Accept(w, r, nil); err == nil {
			s.socket = socket
			socket.CloseRead(context.Background()) // answers pings, and hangs up on anything else
		}
		return http.StatusSwitchingProtocols, ""
	}
	return http.StatusNotFound, "not found"
}

func (s *Server) page(w http.ResponseWriter, r *http.Request, format string, rows []string) (int, string) {
	from, _ := strconv.Atoi(r.FormValue("marker"))
	if from > 0 {
		switch s.state.Fault {
		case NullIterator:
			return http.StatusInternalServerError, `{"error":"java.lang.NullPointerException: iterator is null"}`
		case RepeatedPage:
			from = 0
		case ErrorAsOK:
			w.Header().Set("is-end-of-reply", "true")
			return http.StatusOK, `{"errors":{"error":[{"error-message":"busy"}]}}`
		case LoginPage:
			w.Header().Set("is-end-of-reply", "true")
			return http.StatusOK, "<html>Sign in</html>"
		}
	}
	to := min(from+2, len(rows))
	w.Header().Set("is-end-of-reply", strconv.FormatBool(to == len(rows)))
	if s.state.Fault != NoMarker {
		w.Header().Set("marker", strconv.Itoa(to))
	}
	return http.StatusOK, fmt.Sprintf(format, strings.Join(rows[min(from, to):to], ","))
}

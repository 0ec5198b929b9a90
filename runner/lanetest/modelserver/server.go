// Package modelserver serves scripted model replies to a real agent CLI on loopback, over the Anthropic Messages,
// OpenAI Responses, OpenAI Chat Completions and Gemini protocols.
package modelserver

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/nightlane/nightlane/runner/ledger"
)

// Reply is the model's response to one request. Text is optional; set at most one of Create, Run, Tool, Answer and Status.
type Reply struct {
	Text string
	// Create is a file to create with the CLI's editing tool.
	Create File
	// Run is a shell command.
	Run string
	// Tool names any other tool of Claude Code, and ToolInput is its input as JSON.
	Tool, ToolInput string
	// Answer is the structured result as JSON, and ends the call.
	Answer string
	// Status, if not 0, rejects the request with this HTTP status and with Text as the error message.
	Status int
	// RetryAfter is the delay in seconds that an error response asks the CLI to wait.
	RetryAfter int
}

// File is a text file, whose Path is relative to the agent's directory.
type File struct{ Path, Content string }

// Server returns its scripted replies in order, one for each request, regardless of the protocol.
type Server struct {
	// URL has no path.
	URL string

	t        testing.TB
	mu       sync.Mutex
	script   []Reply
	requests []string
	served   ledger.Usage
}

// Start serves script until the test ends. The test fails unless the request count equals len(script).
func Start(t testing.TB, script ...Reply) *Server {
	s := &Server{t: t, script: script}
	mux := http.NewServeMux()
	mux.Handle("POST /v1/messages", s.handler(buildMessagesEvents))
	mux.Handle("POST /v1/responses", s.handler(buildResponsesEvents))
	mux.Handle("POST /pi/v1/chat/completions", s.chatHandler("write", "content"))
	mux.Handle("POST /copilot/v1/chat/completions", s.chatHandler("create", "file_text"))
	mux.Handle("POST /v1beta/models/{method}", s.geminiHandler())
	mux.Handle("POST /opencode/v1/messages", s.handler(buildOpenCodeEvents))
	server := httptest.NewServer(mux)
	s.URL = server.URL
	t.Cleanup(func() {
		server.Close()
		if requestCount := len(s.Requests()); requestCount != len(script) {
			t.Errorf("the model server received %d requests for a script of %d replies", requestCount, len(script))
		}
	})
	return s
}

// Requests returns the bodies of the requests so far.
func (s *Server) Requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// ServedTokens returns the total token usage reported in the replies so far.
func (s *Server) ServedTokens() ledger.Usage {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.served
}

// exchange is the data that a protocol needs to format one reply.
type exchange struct {
	Reply
	// id is unique within the server.
	id    string
	model string
	usage ledger.Usage
}

// object is a JSON object. The protocols are far larger than the few fields used here.
type object = map[string]any

func (s *Server) nextExchange(request []byte) exchange {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, string(request))
	n := int64(len(s.requests))
	e := exchange{Reply: Reply{Status: http.StatusBadRequest, Text: "the script has ended"}, id: fmt.Sprint(n), model: gjson.GetBytes(request, "model").Str}
	if len(s.requests) <= len(s.script) {
		e.Reply = s.script[n-1]
	}
	if e.Status == 0 {
		// Every count differs, so that a swapped or duplicated count changes the totals.
		e.usage = ledger.Usage{Input: 101 * n, CacheWrite: 211 * n, CacheRead: 1009 * n, Output: 53 * n}
		s.served = s.served.Add(e.usage)
	}
	return e
}

func (s *Server) handler(protocol func(exchange) []object) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		request, err := io.ReadAll(r.Body)
		if err != nil {
			s.t.Errorf("read a request to the model: %v", err)
			return
		}
		e := s.nextExchange(request)
		if e.Status != 0 {
			w.Header().Set("Content-Type", "application/json")
			if e.RetryAfter > 0 {
				w.Header().Set("Retry-After", fmt.Sprint(e.RetryAfter))
			}
			w.WriteHeader(e.Status)
			_, _ = io.WriteString(w, encodeJSON(object{"type": "error", "error": object{"type": "invalid_request_error", "message": e.Text}}))
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		for _, event := range protocol(e) {
			_, _ = fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event["type"], encodeJSON(event))
		}
	}
}

// encodeJSON ignores the error because marshaling cannot fail for strings, numbers and objects.
func encodeJSON(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

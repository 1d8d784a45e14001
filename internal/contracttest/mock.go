package contracttest

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// API names one of the mocked APIs by its path.
type API string

// The APIs.
const (
	APIResponses API = "/v1/responses" // what Codex calls
	APIMessages  API = "/v1/messages"  // what Claude Code calls
	// The other two speak one protocol. Their paths tell their requests apart.
	APIOpenCode API = "/opencode/chat/completions"
	APICopilot  API = "/copilot/chat/completions"
)

// The usage that every answer reports.
const (
	InputTokens  = 10_003
	CachedTokens = 10_000 // of the input
	OutputTokens = 7
)

// Request is one call to a model, in the same terms for all APIs.
type Request struct {
	API                        API
	Model, Effort, ServiceTier string
	// Text joins the instructions and the text of every message.
	Text string
	// Tools names the tools on offer.
	Tools []string
	// ToolResults holds what each tool call so far gave back, in order.
	ToolResults []string
	// Body is the request as it came.
	Body json.RawMessage
}

// Reply is what the model does next. The zero value is an empty answer.
type Reply struct {
	// Text is the answer, or the message of an error.
	Text string
	// Call, if set, calls a tool, after saying any Text.
	Call *ToolCall
	// CutOff ends the answer at the limit on output tokens.
	CutOff bool
	// Status, if set, refuses the request with that HTTP status.
	Status int
	// ErrorType is the API's name for the refusal, such as "rate_limit_error".
	ErrorType string
	// Header is added to the response.
	Header http.Header
}

// ToolCall is one use of a tool, whether or not it was on offer.
type ToolCall struct {
	Name string
	// Namespace is the group of tools that has it, in the Responses API.
	Namespace string
	// Input is a JSON object, or any text if Freeform is set.
	Input string
	// Freeform marks a custom tool of the Responses API, such as apply_patch.
	Freeform bool
}

// Model plays the model. Calls may come from several goroutines at once.
type Model func(Request) Reply

// Always returns a model that gives one reply to everything.
func Always(reply Reply) Model {
	return func(Request) Reply { return reply }
}

// Calls returns a model that makes each call in turn, and then answers.
func Calls(answer string, calls ...ToolCall) Model {
	return func(req Request) Reply {
		if done := len(req.ToolResults); done < len(calls) {
			return Reply{Call: &calls[done]}
		}
		return Reply{Text: answer}
	}
}

// Mock serves all APIs on loopback until its test ends.
type Mock struct {
	// URL is the server's address, with no path.
	URL string

	mu       sync.Mutex
	requests []Request
}

// NewMock starts a mock in which model gives the replies.
func NewMock(t testing.TB, model Model) *Mock {
	t.Helper()
	m := &Mock{}
	mux := http.NewServeMux()
	handle := func(api API, parse func([]byte) (Request, error), stream func(io.Writer, Request, Reply)) {
		mux.HandleFunc("POST "+string(api), func(w http.ResponseWriter, r *http.Request) {
			body, err := io.ReadAll(r.Body)
			if err != nil {
				return // the CLI was stopped while it was sending
			}
			req, err := parse(body)
			if err != nil {
				t.Errorf("the mock cannot read a request to %s: %v", api, err)
				http.Error(w, err.Error(), http.StatusBadRequest)
				return
			}
			req.API, req.Body = api, body
			m.mu.Lock()
			m.requests = append(m.requests, req)
			m.mu.Unlock()

			reply := model(req)
			maps.Copy(w.Header(), reply.Header)
			if reply.Status != 0 {
				refuse(w, reply)
				return
			}
			w.Header().Set("Content-Type", "text/event-stream")
			stream(w, req, reply)
		})
	}
	handle(APIResponses, parseResponses, named(responsesEvents))
	handle(APIMessages, parseMessages, named(messagesEvents))
	handle(APIOpenCode, parseChat, streamChat)
	handle(APICopilot, parseChat, streamChat)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	m.URL = server.URL
	return m
}

// Requests returns the calls so far, oldest first.
func (m *Mock) Requests() []Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

// Last returns the latest call to an API, and fails the test if there was none.
func (m *Mock) Last(t testing.TB, api API) Request {
	t.Helper()
	for _, req := range slices.Backward(m.Requests()) {
		if req.API == api {
			return req
		}
	}
	t.Fatalf("no request reached %s", api)
	return Request{}
}

// refuse writes an error in a shape that all APIs share.
func refuse(w http.ResponseWriter, reply Reply) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(reply.Status)
	fmt.Fprintf(w, `{"type":"error","error":{"type":%s,"message":%s}}`, quote(reply.ErrorType), quote(reply.Text))
}

// event is a server-sent event. fields is the JSON that follows its type, from the comma on.
type event struct{ name, fields string }

// named streams the events of an API that names each.
func named(events func(Request, Reply) []event) func(io.Writer, Request, Reply) {
	return func(w io.Writer, req Request, reply Reply) {
		for _, e := range events(req, reply) {
			fmt.Fprintf(w, "event: %s\ndata: {\"type\":%[1]q%s}\n\n", e.name, e.fields)
		}
	}
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return string(quoted)
}

// content is what all APIs allow for a message: a string, or a list of parts.
type content []part

type part struct {
	Type    string  `json:"type"`
	Text    string  `json:"text"`
	Content content `json:"content"` // of a tool result
}

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*c = content{{}}
		return json.Unmarshal(data, &(*c)[0].Text)
	}
	return json.Unmarshal(data, (*[]part)(c))
}

func (c content) text() string {
	var all strings.Builder
	for _, p := range c {
		all.WriteString(p.Text + "\n")
	}
	return all.String()
}

type tool struct {
	Name  string `json:"name"`
	Type  string `json:"type"`
	Tools []tool `json:"tools"` // of a namespace
}

func toolNames(tools []tool) []string {
	var names []string
	for _, t := range tools {
		if t.Name == "" {
			t.Name = t.Type
		}
		names = append(append(names, t.Name), toolNames(t.Tools)...)
	}
	return names
}

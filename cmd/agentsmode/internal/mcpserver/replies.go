package mcpserver

import (
	"bytes"
	"encoding/json"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// replyWriter is given one message at a time. It gathers the responses to a batch. It also holds back the response to
// a cancelled request, which the SDK would send, and which revision 2026-07-28 forbids. A client of an earlier one may still take it.
type replyWriter struct {
	writing sync.Mutex
	to      *json.Encoder

	// Only the reader of the input uses these. Only the earlier revisions have a handshake, which names one.
	hadHandshake bool
	revision     string

	mu        sync.Mutex
	cancelled map[jsonrpc.ID]bool   // has each request that is not answered yet
	batches   map[jsonrpc.ID]*batch // by those requests
}

func newReplyWriter(out io.Writer) *replyWriter {
	to := json.NewEncoder(out)
	to.SetEscapeHTML(false)
	return &replyWriter{to: to, cancelled: map[jsonrpc.ID]bool{}, batches: map[jsonrpc.ID]*batch{}}
}

// overhear notes a message of the client's.
func (w *replyWriter) overhear(message jsonrpc.Message) {
	req, ok := message.(*jsonrpc.Request)
	if !ok {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case req.Method == "initialize":
		var params mcp.InitializeParams
		_ = json.Unmarshal(req.Params, &params) // a bad one names no revision
		w.hadHandshake, w.revision = true, params.ProtocolVersion
	case req.Method == "tools/call" && !w.hadHandshake:
		w.cancelled[req.ID] = false
	case req.Method == "notifications/cancelled":
		var params mcp.CancelledParams
		_ = json.Unmarshal(req.Params, &params) // a bad one names no request
		id, _ := jsonrpc.MakeID(params.RequestID)
		if _, isOpen := w.cancelled[id]; isOpen {
			w.cancelled[id] = true
		}
	}
}

func (w *replyWriter) Write(p []byte) (int, error) {
	due := w.dueAfter(bytes.Clone(p))
	if due == nil {
		return len(p), nil
	}
	return len(p), w.send(due)
}

// dueAfter returns what goes out for a message of the SDK's: itself, the batch that it completes, or nil.
func (w *replyWriter) dueAfter(line json.RawMessage) json.RawMessage {
	message, _ := jsonrpc.DecodeMessage(line)
	response, ok := message.(*jsonrpc.Response)
	if !ok {
		return line
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	b, isCancelled := w.batches[response.ID], w.cancelled[response.ID]
	delete(w.batches, response.ID)
	delete(w.cancelled, response.ID)
	if isCancelled {
		return nil
	}
	if b == nil {
		return line
	}
	b.responses = append(b.responses, line)
	b.awaited--
	if b.awaited > 0 {
		return nil
	}
	return b.reply()
}

// send writes a reply as one line.
func (w *replyWriter) send(reply json.RawMessage) error {
	w.writing.Lock()
	defer w.writing.Unlock()
	return w.to.Encode(reply)
}

func (*replyWriter) Close() error { return nil }

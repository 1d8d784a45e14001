package mcpserver

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// lineTransport is the SDK's, but for a line that is no message: the SDK would
// end the session over it, and this answers it with an error and goes on.
func lineTransport(ctx context.Context, in io.Reader, out io.Writer) mcp.Transport {
	writer := &replyWriter{to: out, cancelled: map[jsonrpc.ID]bool{}}
	reader, feed := io.Pipe()
	go func() {
		lines := bufio.NewReader(in)
		for ctx.Err() == nil {
			line, err := lines.ReadBytes('\n')
			if line = bytes.TrimSpace(line); len(line) > 0 {
				to := io.Writer(feed)
				message, bad := jsonrpc.DecodeMessage(line)
				writer.overhear(message)
				if bad != nil {
					to, line = writer, []byte(`{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"the line is not one JSON-RPC message"}}`)
				}
				if _, failed := to.Write(append(line, '\n')); failed != nil {
					err = failed
				}
			}
			if err != nil {
				_ = feed.CloseWithError(err)
				return
			}
		}
	}()
	return &mcp.IOTransport{Reader: reader, Writer: writer}
}

// replyWriter is given one message at a time. It holds back the response to a cancelled request, which the SDK
// would send, and which revision 2026-07-28 forbids. A client of an earlier one may still take it.
type replyWriter struct {
	writing sync.Mutex
	to      io.Writer

	mu           sync.Mutex
	hadHandshake bool                // only the earlier revisions have one
	cancelled    map[jsonrpc.ID]bool // has each request that is not answered yet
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
		w.hadHandshake = true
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
	if w.answersCancelled(p) {
		return len(p), nil
	}
	w.writing.Lock()
	defer w.writing.Unlock()
	return w.to.Write(p)
}

func (w *replyWriter) answersCancelled(line []byte) bool {
	message, _ := jsonrpc.DecodeMessage(line)
	response, ok := message.(*jsonrpc.Response)
	if !ok {
		return false
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	defer delete(w.cancelled, response.ID)
	return w.cancelled[response.ID]
}

func (*replyWriter) Close() error { return nil }

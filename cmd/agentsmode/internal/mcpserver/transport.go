package mcpserver

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// lineTransport is the SDK's, but for a line that is no message: the SDK would
// end the session over it, and this answers it with an error and goes on.
func lineTransport(ctx context.Context, in io.Reader, out io.Writer) mcp.Transport {
	writer := &lockedWriter{to: out}
	reader, feed := io.Pipe()
	go func() {
		lines := bufio.NewReader(in)
		for ctx.Err() == nil {
			line, err := lines.ReadBytes('\n')
			if line = bytes.TrimSpace(line); len(line) > 0 {
				to := io.Writer(feed)
				if _, bad := jsonrpc.DecodeMessage(line); bad != nil {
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

type lockedWriter struct {
	mu sync.Mutex
	to io.Writer
}

func (w *lockedWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.to.Write(p)
}

func (*lockedWriter) Close() error { return nil }

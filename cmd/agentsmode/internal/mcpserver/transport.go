package mcpserver

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// lineTransport is the SDK's, but gives it only single, valid messages. The SDK would end the session over
// a bad line, and never answer a batch with a notification in it.
func lineTransport(ctx context.Context, in io.Reader, out io.Writer) mcp.Transport {
	writer := newReplyWriter(out)
	reader, feed := io.Pipe()
	go func() {
		lines := bufio.NewReader(in)
		for ctx.Err() == nil {
			line, err := lines.ReadBytes('\n')
			if failed := take(bytes.TrimSpace(line), feed, writer); failed != nil {
				err = failed
			}
			if err != nil {
				_ = feed.CloseWithError(err)
				return
			}
		}
	}()
	return &mcp.IOTransport{Reader: reader, Writer: writer}
}

// take passes the messages of one line on to the SDK, and answers what is none.
func take(line []byte, sdk io.Writer, w *replyWriter) error {
	switch {
	case len(line) == 0:
		return nil
	case !json.Valid(line):
		return w.send(refusal(line, jsonrpc.CodeParseError, "the line is not JSON"))
	case line[0] == '[':
		return takeBatch(line, sdk, w)
	}
	message, isValid := decode(line)
	if !isValid {
		return w.send(refusal(line, jsonrpc.CodeInvalidRequest, notARequest))
	}
	w.overhear(message)
	_, err := fmt.Fprintf(sdk, "%s\n", line)
	return err
}

const notARequest = "this is not a JSON-RPC request"

func decode(data []byte) (message jsonrpc.Message, isValid bool) {
	message, err := jsonrpc.DecodeMessage(data)
	if response, ok := message.(*jsonrpc.Response); ok { // the SDK takes all that lacks a method for one
		return message, response.Result != nil || response.Error != nil
	}
	return message, err == nil
}

// refusal returns an error response to some data, with its ID if it has one.
func refusal(data []byte, code int, why string) json.RawMessage {
	var request struct{ ID any }
	_ = json.Unmarshal(data, &request) // with no ID to be read, it is null
	id, _ := jsonrpc.MakeID(request.ID)
	spelled, _ := json.Marshal(id.Raw())
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%q}}`, spelled, code, why)
}

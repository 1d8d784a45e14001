package mcpserver

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// batchRevision is the only revision of the protocol that has batches.
const batchRevision = "2025-03-26"

// batch gathers the responses to one array of requests, which go out as one array.
type batch struct {
	responses []json.RawMessage
	awaited   int
}

func (b *batch) reply() json.RawMessage {
	array, _ := json.Marshal(b.responses) // each is valid JSON
	return array
}

func takeBatch(line []byte, sdk io.Writer, w *replyWriter) error {
	var members []json.RawMessage
	_ = json.Unmarshal(line, &members) // the line is a valid array
	if len(members) == 0 {
		return w.send(refusal(line, jsonrpc.CodeInvalidRequest, notARequest))
	}
	if w.revision != batchRevision {
		return w.send(refusal(line, jsonrpc.CodeInvalidRequest, "only revision "+batchRevision+" has batches; send one message a line"))
	}
	b := &batch{}
	valid := w.await(b, members)
	if b.awaited == 0 && len(b.responses) > 0 {
		if err := w.send(b.reply()); err != nil {
			return err
		}
	}
	for _, member := range valid {
		if _, err := fmt.Fprintf(sdk, "%s\n", member); err != nil {
			return err
		}
	}
	return nil
}

// await notes which responses belong to a batch, refuses its bad members, and returns the others.
func (w *replyWriter) await(b *batch, members []json.RawMessage) (valid []json.RawMessage) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, member := range members {
		message, isValid := decode(member)
		request, isRequest := message.(*jsonrpc.Request)
		switch {
		case !isValid:
			b.responses = append(b.responses, refusal(member, jsonrpc.CodeInvalidRequest, notARequest))
		case !isRequest || !request.IsCall():
			valid = append(valid, member)
		case w.batches[request.ID] != nil:
			b.responses = append(b.responses, refusal(member, jsonrpc.CodeInvalidRequest, "another request has this ID"))
		default:
			w.batches[request.ID] = b
			b.awaited++
			valid = append(valid, member)
		}
	}
	return valid
}

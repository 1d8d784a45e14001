package mcpserver_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
)

// gist returns a response as its ID and its error's code, and a batch as those of its members, sorted.
func gist(line []byte) string {
	var members []json.RawMessage
	if json.Unmarshal(line, &members) == nil {
		var gists []string
		for _, member := range members {
			gists = append(gists, gist(member))
		}
		slices.Sort(gists)
		return fmt.Sprint(gists)
	}
	var response struct {
		ID    json.RawMessage
		Error struct{ Code int }
	}
	if err := json.Unmarshal(line, &response); err != nil {
		return err.Error()
	}
	return fmt.Sprintf("%s:%d", response.ID, response.Error.Code)
}

func TestEachLineGetsTheAnswerThatItsRevisionAsksFor(t *testing.T) {
	const (
		hello = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":%q,"capabilities":{},"clientInfo":{"name":"t","version":"1"}}}`
		ready = `{"jsonrpc":"2.0","method":"notifications/initialized"}`
		note  = `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":99}}`
		ping  = `{"jsonrpc":"2.0","id":1,"method":"ping"}`
		brief = `{"jsonrpc":"2.0","id":"b","method":"tools/call","params":{"name":"brief"}}`
		wrong = `{"jsonrpc":"2.0","id":3,"method":"nothing"}`
	)
	array := func(members ...string) string { return "[" + strings.Join(members, ",") + "]" }
	for revision, exchanges := range map[string][][2]string{
		"2025-03-26": {
			{array(ping, note, brief, wrong), `["b":0 1:0 3:-32601]`},
			{array(ping), "[1:0]"},
			{array(note), ""},
			{array(ping, ping, "7"), "[1:-32600 1:0 null:-32600]"},
			{array("7", note), "[null:-32600]"},
			{array(), "null:-32600"},
		},
		"2025-06-18": {
			{array(ping), "null:-32600"},
			{"{not json", "null:-32700"},
			{ping + " more", "null:-32700"},
			{"7", "null:-32600"},
			{"null", "null:-32600"},
			{"{}", "null:-32600"},
			{`{"id":4,"method":"ping"}`, "4:-32600"},
			{`{"jsonrpc":"2.0","id":"x"}`, `"x":-32600`},
			{`{"jsonrpc":"2.0","id":{},"method":"ping"}`, "null:-32600"},
			{`{"jsonrpc":"2.0","id":5,"result":null}`, ""},
		},
	} {
		bubble(t, revision, func(w *world) {
			from, to := w.serve(false)
			gists := make(chan string, 100)
			go func() {
				for lines := bufio.NewScanner(from); lines.Scan(); {
					gists <- gist(lines.Bytes())
				}
			}()
			opening := [][2]string{{fmt.Sprintf(hello, revision), "0:0"}, {ready, ""}}
			for _, exchange := range slices.Concat(opening, exchanges, [][2]string{{ping, "1:0"}}) {
				fmt.Fprintln(to, exchange[0])
				synctest.Wait()
				got := ""
				for len(gists) > 0 {
					got += <-gists
				}
				if got != exchange[1] {
					w.t.Errorf("%s got %q, want %q", exchange[0], got, exchange[1])
				}
			}
		})
	}
}

package service

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
)

func FuzzFormats(f *testing.F) {
	for _, name := range []string{"services/tidy", "request", "packet", "result"} {
		data, err := os.ReadFile("testdata/" + name + ".json")
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		_, declarationErr := parse("tidy.json", data, parseDeclaration)
		_, requestErr := parse("tidy.json", data, parseRequest)
		_, resultErr := parse("tidy.json", data, parseResult)
		p, packetErr := parse("tidy.json", data, parsePacket)
		for _, err := range []error{declarationErr, requestErr, resultErr, packetErr} {
			for _, d := range diag.From(err) {
				if d.Path != "tidy.json" || d.Remedy == "" {
					t.Errorf("no place or no remedy: %#v", d)
				}
			}
		}
		if packetErr == nil {
			if again, err := parse("again", marshal(p), parsePacket); err != nil || again.digest() != p.digest() {
				t.Errorf("the packet does not survive saving: %v", err)
			}
		}
	})
}

// FuzzLastResult puts any text around results whose reading is known.
func FuzzLastResult(f *testing.F) {
	const pass = `{"status":"PASS","filesChanged":[],"checksRun":[],"evidence":[],"residualRisk":[],"nextAction":"none"}`
	for _, seed := range []string{"", "Done {mostly}:", "```json\n", `{"a": [`, "{'status': 'BLOCK',", `"}`, pass} {
		f.Add(seed, seed)
	}
	malformed := []string{`{"status": "BLOCK",}`, `{'status': 'BLOCK'`, `{"status":"BLOCK","was":` + pass}
	passes := func(answer string) bool {
		last, found := lastResult(answer, true)
		result, err := parse("answer", []byte(last.text), parseResult)
		return found && last.fault == "" && err == nil && result.Status == StatusPass
	}
	f.Fuzz(func(t *testing.T, first, second string) {
		if last, _ := lastResult(first+second, true); !strings.Contains(first+second, last.text) {
			t.Errorf("%q is not from the answer", last.text)
		}
		for _, broken := range malformed {
			if answer := first + pass + second + "\n\n" + broken; passes(answer) {
				t.Errorf("%q passes", answer)
			}
		}
		evidence, _ := json.Marshal([]string{first, second})
		result := strings.Replace(pass, `"evidence":[]`, `"evidence":`+string(evidence), 1)
		if !passes("Mine:\n" + result) {
			t.Errorf("%q does not pass", result)
		}
	})
}

package service

import (
	"os"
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
		_, resultErr := parse("tidy.json", printedResult(string(data)), parseResult)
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

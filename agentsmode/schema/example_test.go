package schema_test

import (
	"encoding/json"
	"fmt"
	"log"

	"github.com/agentsmode/agents-mode/agentsmode/schema"
)

func ExampleConfig() {
	var doc struct {
		Properties map[string]struct{ Default any }
	}
	if err := json.Unmarshal(schema.Config(), &doc); err != nil {
		log.Fatal(err)
	}
	fmt.Println(doc.Properties["delegationMode"].Default)
	// Output: manual
}

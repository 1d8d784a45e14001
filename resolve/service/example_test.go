package service_test

import (
	"fmt"
	"log"
	"os"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve/service"
)

func ExampleCatalog_Build() {
	project, err := os.MkdirTemp("", "project")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(project) }()
	catalog, err := service.Load(project)
	if err != nil {
		log.Fatal(err)
	}
	packet, err := catalog.Build("handoff-compaction", project+"/runs/1", service.Request{
		Objective:     "Cut the notes to one page.",
		AllowedWrites: []string{"HANDOFF.md"},
		Decision:      []byte(`"Finished items can go."`),
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(packet.Mode, packet.AllowedWrites, catalog.Check(packet))

	packet.AllowedWrites = append(packet.AllowedWrites, "main.go")
	for _, problem := range diag.From(catalog.Check(packet)) {
		fmt.Println(problem.Code)
	}
	// Output:
	// bounded-write [HANDOFF.md] <nil>
	// invalid-value
	// unsafe
}

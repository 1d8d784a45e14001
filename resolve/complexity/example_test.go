package complexity_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/resolve/complexity"
)

func ExampleClassify() {
	for _, task := range []string{"don't refactor, just fix the typo in security.md", "checkout hangs, no idea why"} {
		result := complexity.Classify(task)
		fmt.Println(result.Tier, result.Reasons[0])
	}
	// Output:
	// ROUTINE "typo"
	// COMPLEX "no idea"
}

func ExampleRouter_Route() {
	cfg, err := agentsmode.New(agentsmode.HostCodex, agentsmode.Layer{
		Path: "team.yaml",
		Data: []byte("routing:\n  COMPLEX: {adapter: claude, model: opus, effort: max}\n"),
	})
	if err != nil {
		log.Fatal(err)
	}
	router, err := complexity.NewRouter(cfg, complexity.Options{})
	if err != nil {
		log.Fatal(err)
	}
	choice, err := router.Route("fix the deadlock in the scheduler", "")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(choice.Tier, choice.Adapter, choice.Model, choice.Effort, choice.Origin.Place())
	// Output: COMPLEX claude opus max team.yaml:2
}

func ExampleClassifier() {
	cautious := func(task string) complexity.Result {
		if strings.Contains(task, "billing/") {
			return complexity.Result{Tier: agentsmode.TierComplex, Reasons: []string{"it touches billing"}}
		}
		return complexity.Classify(task)
	}
	cfg, err := agentsmode.New(agentsmode.HostCodex)
	if err != nil {
		log.Fatal(err)
	}
	router, err := complexity.NewRouter(cfg, complexity.Options{Classifier: cautious})
	if err != nil {
		log.Fatal(err)
	}
	choice, err := router.Route("rename a field in billing/tax.go", "")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(choice.Tier, choice.Reasons)
	// Output: COMPLEX [it touches billing]
}

package plan_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/agentsmode/agents-mode/resolve/plan"
)

func Example() {
	ctx := context.Background()
	project, err := os.MkdirTemp("", "project")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(project) }()

	queue, err := plan.Open(plan.Options{Dir: project})
	if err != nil {
		log.Fatal(err)
	}
	p, err := queue.New(ctx, "login", plan.NewOptions{From: "testdata/PLAN-v1.md"})
	if err != nil {
		log.Fatal(err)
	}
	task, _ := p.Next()
	done, err := queue.Done(ctx, task.Number, plan.DoneOptions{Slug: p.Slug})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s: %d of %d\n", task.Title, done.Plan.Ticked(), len(done.Plan.Tasks))
	// Output: Refuse the sixth try: 2 of 3
}

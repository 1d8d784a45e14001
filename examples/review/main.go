// Review is a bot that reviews a pull request in a bare repository, and prints the comment to post.
// Its one reviewer is a model behind an OpenAI-compatible endpoint, such as that of a local server.
//
//	go run ./examples/review -clone shop.git -name acme/shop -pull 7 -url http://127.0.0.1:11434/v1 -model small-7b
//
// It exits 0 if the pull request passes, 1 if it does not, 2 after an error, and 3 after an outage.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/resolve/provider"
	"github.com/agentsmode/agents-mode/resolve/review"
)

// bot is one request to review.
type bot struct {
	clone, name, base string
	pull              int
	url, model, data  string
}

func main() {
	var b bot
	flag.StringVar(&b.clone, "clone", "", "the `folder` of a bare clone that has the pull request's ref")
	flag.StringVar(&b.name, "name", "", "the repository's `name`, such as acme/shop")
	flag.StringVar(&b.base, "base", "main", "the `branch` that the pull request goes into")
	flag.IntVar(&b.pull, "pull", 0, "the pull request's `number`")
	flag.StringVar(&b.url, "url", "http://127.0.0.1:11434/v1", "the endpoint's `URL`")
	flag.StringVar(&b.model, "model", "", "the `model` to ask")
	flag.StringVar(&b.data, "data", "review-data", "the `folder` that the bot's replicas share")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	code := b.run(ctx, os.Stdout, os.Stderr)
	stop()
	os.Exit(code)
}

func (b bot) run(ctx context.Context, comment, log io.Writer) int {
	result, err := b.review(ctx)
	if err != nil {
		fmt.Fprintln(log, err)
		return 2
	}
	fmt.Fprint(comment, result.Markdown())
	fmt.Fprint(log, result.Warnings.Text())
	switch {
	case result.Passed():
		return 0
	case result.Outage:
		return 3
	default:
		return 1
	}
}

func (b bot) review(ctx context.Context) (review.Result, error) {
	// The bot's policy is its own. A tenant's base branch can add requirements to it, and nothing else.
	cfg, err := agentsmode.Load(agentsmode.Options{Host: agentsmode.HostClaude, NoFiles: true, State: b.data, Program: agentsmode.Settings{
		ExternalProvider: "local",
		Adapters:         map[agentsmode.Provider]agentsmode.Adapter{"local": {Model: b.model, MaxPromptBytes: 32 << 10}},
	}})
	if err != nil {
		return review.Result{}, err
	}
	opts := review.Options{
		Dir: b.clone, Base: b.base, Head: fmt.Sprintf("refs/pull/%d/head", b.pull),
		Repository: b.name, ChangeName: fmt.Sprint("pull/", b.pull), Store: folderStore(b.data),
	}
	// With a function for all the others too, no CLI of this machine can start.
	opts.Dispatch.Provider.Funcs = map[agentsmode.Provider]provider.Func{"local": chat(b.url), provider.Others: chat(b.url)}
	return review.Run(ctx, cfg, opts)
}

package plan

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/markdown"
	"github.com/agentsmode/agents-mode/internal/safefile"
	"github.com/agentsmode/agents-mode/internal/textfile"
)

// Options say where a queue is.
type Options struct {
	Dir string   // any folder of the project or of a worker; "" for the working folder
	Env []string // for git and gates; nil for this process's
}

// Queue is a project's plans and workers. It is safe for concurrent use, also between processes.
//
// Opened inside a worker, [Queue.Load] and [Queue.Done] use that worker's copy
// of a plan. Everything else works on the main checkout.
type Queue struct {
	here string   // the top of the checkout that was opened
	main git.Repo // the checkout that workers are spawned from
}

const workersSuffix = ".worktrees"

// Open finds the queue that a folder belongs to. Plans need no repository; workers do.
func Open(opts Options) (*Queue, error) {
	dir, err := filepath.Abs(opts.Dir)
	if info, statErr := os.Stat(dir); err != nil || statErr != nil || !info.IsDir() {
		return nil, diag.Errorf(diag.CodeNotFound, "there is no such folder").At(cmp.Or(dir, opts.Dir), 0).WithRemedy("name the project's folder")
	}
	dir = layout.RealPath(dir)
	here := cmp.Or(nearest(dir, ".git"), nearest(dir, harness), dir)
	q := &Queue{here: here, main: git.Repo{Dir: here, Env: slices.Clone(opts.Env)}}
	if owner, ok := strings.CutSuffix(filepath.Dir(here), workersSuffix); ok && layout.Exists(filepath.Join(owner, ".git")) {
		if info, err := os.Stat(filepath.Join(here, ".git")); err == nil && !info.IsDir() {
			q.main.Dir = owner
		}
	}
	return q, nil
}

// nearest returns the closest folder at or above dir that holds name, or "".
func nearest(dir, name string) string {
	for ; !layout.Exists(filepath.Join(dir, name)); dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
	return dir
}

func (q *Queue) path(name string) string { return filepath.Join(q.main.Dir, name) }

// NewOptions say what [Queue.New] writes, and where.
type NewOptions struct {
	Stage bool   // keep it out of sight until it is activated
	From  string // the file to copy; "" for a skeleton
}

// New writes a plan. It never overwrites one.
func (q *Queue) New(ctx context.Context, slug string, opts NewOptions) (Plan, error) {
	if err := checkSlug(slug); err != nil {
		return Plan{}, err
	}
	data := []byte("# Plan: " + markdown.Text(slug) + "\n\n**Status:** planning\n\n## Goal\n\nSay what will be true when this is done.\n\n" +
		"## Tasks\n\n### 1. Name the first task\n\n- **Status:** [ ]\n- **Check:** say how to tell that it works\n")
	if opts.From != "" {
		var err error
		if data, _, err = textfile.Read(opts.From, maxFileSize); err != nil {
			return Plan{}, textfile.NotFound(opts.From, err)
		}
	}
	if _, err := Parse(opts.From, data); err != nil {
		return Plan{}, err
	}
	unlock, err := lockHarness(ctx, q.main.Dir)
	if err != nil {
		return Plan{}, err
	}
	defer unlock()
	active, staged := q.path(planFile(slug)), q.path(stagedFile(slug))
	if err := cmp.Or(vacant(active), vacant(staged)); err != nil {
		return Plan{}, err
	}
	path := active
	if opts.Stage {
		path = staged
	}
	if err := write(path, data); err != nil {
		return Plan{}, err
	}
	return parseAs(slug, path, data)
}

func vacant(path string) error {
	if layout.Exists(path) {
		return diag.Errorf(diag.CodeExists, "there is a plan of this name already").At(path, 0).WithRemedy("use another slug, or move this file away")
	}
	return nil
}

func parseAs(slug, path string, data []byte) (Plan, error) {
	p, err := Parse(path, data)
	p.Slug = slug
	return p, err
}

// Activate makes a staged plan active. It never overwrites one.
func (q *Queue) Activate(ctx context.Context, slug string) (Plan, error) {
	if err := checkSlug(slug); err != nil {
		return Plan{}, err
	}
	active, staged := q.path(planFile(slug)), q.path(stagedFile(slug))
	data, there, err := readIfThere(staged)
	if !there && err == nil && layout.Exists(active) {
		return Plan{}, diag.Errorf(diag.CodeExists, "the plan %q is active already", slug).At(active, 0).
			WithRemedy("see its first open task with `agentsmode plan next --plan " + slug + "`")
	}
	if !there {
		return Plan{}, cmp.Or(err, error(diag.Errorf(diag.CodeNotFound, "no plan %q is staged", slug).At(staged, 0).
			WithRemedy("see `agentsmode plan status`, or stage one with `agentsmode plan new "+slug+" --stage`")))
	}
	if _, err := Parse(staged, data); err != nil {
		return Plan{}, err
	}
	unlock, err := lockHarness(ctx, q.main.Dir)
	if err != nil {
		return Plan{}, err
	}
	defer unlock()
	if err := vacant(active); err != nil {
		return Plan{}, err
	}
	if err := os.Rename(staged, active); err != nil {
		return Plan{}, safefile.Failure(active, errors.Unwrap(err))
	}
	return parseAs(slug, active, data)
}

// Load reads an active plan. With no slug it reads the bound one: that which
// .harness/active-plan names, else PLAN.md, else the only active plan.
func (q *Queue) Load(slug string) (Plan, error) {
	if slug == "" {
		var err error
		if slug, err = q.bound(); err != nil {
			return Plan{}, err
		}
	} else if err := checkSlug(slug); err != nil {
		return Plan{}, err
	}
	p, _, err := load(q.here, slug)
	return p, err
}

func (q *Queue) bound() (string, error) {
	slug, marked, err := readMarker(q.here)
	if err != nil {
		return "", err
	}
	if marked {
		// Falling back would have a worker tick another's plan.
		if checkSlug(slug) != nil || !layout.Exists(filepath.Join(q.here, planFile(slug))) {
			return "", diag.Errorf(diag.CodeNotFound, "the marker names %.100q, which is no active plan here", slug).At(filepath.Join(q.here, markerFile), 1).
				WithRemedy("write the right slug in it, or put the plan back")
		}
		return slug, nil
	}
	dir := filepath.Join(q.here, harness)
	switch slugs, err := slugsIn(dir); {
	case err != nil || slices.Contains(slugs, ""):
		return "", err
	case len(slugs) == 0:
		return "", diag.Errorf(diag.CodeNotFound, "there is no active plan").At(dir, 0).WithRemedy("write one with `agentsmode plan new SLUG`, or activate a staged one")
	case len(slugs) > 1:
		return "", diag.Errorf(diag.CodeBadRequest, "no plan is bound here, and several are active: %s", strings.Join(slugs, ", ")).At(dir, 0).
			WithRemedy("name one with --plan SLUG, or run this in its worker")
	default:
		return slugs[0], nil
	}
}

func load(tree, slug string) (Plan, []byte, error) {
	path := filepath.Join(tree, planFile(slug))
	data, there, err := readIfThere(path)
	if err != nil {
		return Plan{}, nil, err
	}
	if !there {
		remedy := "see `agentsmode plan status`, or write it with `agentsmode plan new " + slug + "`"
		if layout.Exists(filepath.Join(tree, stagedFile(slug))) {
			remedy = "it is staged: run `agentsmode plan activate " + slug + "`"
		}
		return Plan{}, nil, diag.Errorf(diag.CodeNotFound, "there is no active plan %q", slug).At(path, 0).WithRemedy(remedy)
	}
	p, err := parseAs(slug, path, data)
	return p, data, err
}

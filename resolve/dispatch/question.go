package dispatch

import (
	"cmp"
	"context"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/prompt"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/agentfile"
	"github.com/agentsmode/agents-mode/resolve/internal/roles"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// The verdict lines are named in mid-sentence, so that an echo of the prompt is no verdict.
const (
	reviewRequest = "Review the change below. Report each defect that it brings in, with its file and line, the gravest first."
	verdictRule   = "End your answer with a line of its own that reads `GATE: PASS` if the work can go ahead as it is, " +
		"`GATE: REVISE` if it must change first, or `GATE: BLOCKED` if you cannot judge it. Write nothing else on that line, and nothing after it."
	objectionRule = "If the work must not go ahead as it is, or you could not finish, end your answer with a line of its own " +
		"that reads `GATE: REVISE` or `GATE: BLOCKED`."
	findingsRule = "Answer with one JSON object, and nothing after it. Its fields are verdict, summary and findings. " +
		"The verdict is `PASS` if the work can go ahead as it is, `REVISE` if it must change first, or `BLOCKED` if you cannot judge it. " +
		"The summary has a sentence or two. The findings are a list, which may be empty, with an object for each defect: " +
		"severity (critical, high, medium or low), file (as the diff names it, without a/ or b/), " +
		"line and endLine (in the new file), title (a few words) and body (what goes wrong, and how to mend it)."
	proposalRule = "Change no file. Give your work as a proposal, in your answer."
)

// question is an item as every route gets it.
type question struct {
	job      provider.Job // all but the route
	subject  change.Subject
	warnings diag.List
}

func newQuestion(ctx context.Context, cfg *agentsmode.Config, d resolve.Decision, item Item, opts Options) (question, error) {
	err := item.check(cfg, d, opts)
	if err != nil {
		return question{}, err
	}
	q := question{job: newJob(cfg, d, item)}
	// Also where nothing will run, so that an outage does not hide a mistyped ref.
	q.subject, err = readSubject(ctx, cfg, item, opts)
	if err != nil {
		return question{}, err
	}
	defined, err := q.definedReviewer(ctx, cfg, d)
	if err != nil {
		return question{}, err
	}

	opening, terms := strings.TrimRight(item.Prompt, "\r\n"), item.terms(writes(d))
	if strings.TrimSpace(opening) == "" {
		opening = reviewRequest
		// Codex's own review takes no prompt, and the diff by itself, so that must be one in which git hides nothing.
		if len(terms) == 0 && q.subject.Ordinary && defined == "" && q.job.FailOn == "" {
			q.job.Commit = q.subject.Commit
		}
	}
	paragraphs := append([]string{opening}, terms...)
	if d.ExecutionRole == resolve.ExecutionExternalReviewer {
		paragraphs = append(paragraphs, contract.LaneBrief(string(d.Lane)), cmp.Or(defined, contract.ReviewerBriefs[d.Role]))
	}
	if q.subject.Exists() {
		paragraphs = append(paragraphs, prompt.Diff(q.subject.Diff()))
	}
	q.job.Prompt = withRules(prompt.Join(paragraphs...), d, q.job)
	return q, nil
}

// newJob returns a job with no route and no prompt yet.
func newJob(cfg *agentsmode.Config, d resolve.Decision, item Item) provider.Job {
	advises := d.ExecutionRole == resolve.ExecutionConsultant
	job := provider.Job{Work: provider.Work{Lane: d.Lane, Role: d.Role}}
	job.NeedsVerdict = !advises && (d.ExecutionRole != resolve.ExecutionExternalWorker || item.Gate != "")
	if item.dir != "" {
		job.Project = item.project(cfg)
	}
	// One that needs a verdict, and cannot be asked again, has only its last answer.
	job.Strict = !advises && (!job.NeedsVerdict || mayAskAgain(d, job))
	if d.ExecutionRole == resolve.ExecutionExternalReviewer {
		job.FailOn = item.failOn
	}
	return job
}

// definedReviewer returns the project's own text for a reviewer's role, or "".
// The base's comes first, so that a change cannot instruct its own reviewer.
func (q *question) definedReviewer(ctx context.Context, cfg *agentsmode.Config, d resolve.Decision) (string, error) {
	if d.ExecutionRole != resolve.ExecutionExternalReviewer || d.Role == "" {
		return "", nil
	}
	inBase, err := definitionsInBase(ctx, cfg, q.subject)
	if err != nil {
		return "", err
	}
	defined, found := roles.Find(inBase, d.Role)
	if !found {
		defined, _ = roles.Find(agentfile.ReadDefinitions(cfg), d.Role)
		q.warnings = roles.IfBroughtBy(q.subject, defined)
	}
	return strings.TrimSpace(defined.Body), nil
}

// definitionsInBase takes the usual base for one commit or, if there is none, the commit's parent.
func definitionsInBase(ctx context.Context, cfg *agentsmode.Config, s change.Subject) (agentfile.Definitions, error) {
	if !s.Exists() {
		return nil, nil
	}
	ref := strings.TrimSpace(s.Target.Base)
	if ref != "" {
		return roles.At(ctx, cfg, s.Repo, ref)
	}
	usual, err := change.UsualBase(ctx, s.Repo, s.Commit)
	if err != nil {
		return nil, err
	}
	return roles.At(ctx, cfg, s.Repo, cmp.Or(usual, s.Base))
}

// withRules returns a whole prompt: the text, and how to answer it.
func withRules(text string, d resolve.Decision, job provider.Job) string {
	return prompt.Join(text, prompt.Join(closingRules(d, job)...)) + "\n"
}

// closingRules says how to answer.
func closingRules(d resolve.Decision, job provider.Job) []string {
	var rules []string
	if contract.Writes(string(d.Lane)) && !writes(d) {
		rules = append(rules, proposalRule)
	}
	switch {
	case job.FailOn != "":
		return append(rules, findingsRule+" A finding that is "+string(job.FailOn)+" or graver means that the work must change.")
	case job.NeedsVerdict:
		return append(rules, verdictRule)
	case d.ExecutionRole != resolve.ExecutionConsultant || d.Opinions > 1:
		return append(rules, objectionRule)
	default:
		return rules
	}
}

// terms returns what a brigade's item adds to its prompt.
func (item Item) terms(writing bool) []string {
	var terms []string
	if scope := strings.Join(item.Scope, ", "); scope != "" && writing {
		terms = append(terms, "Others work beside you. Change only these paths: "+scope)
	} else if scope != "" {
		terms = append(terms, "Keep to these paths: "+scope)
	}
	if item.Artifact != "" {
		terms = append(terms, "What to deliver: "+item.Artifact)
	}
	if item.Gate != "" {
		terms = append(terms, "The work passes only on this condition: "+item.Gate)
	}
	return append(terms, item.background...)
}

package provider

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/proc"
	"github.com/agentsmode/agents-mode/internal/textfile"
	"github.com/agentsmode/agents-mode/resolve/finding"
)

// start runs the provider's CLI.
func (r *run) start(ctx context.Context) error {
	s := r.setup
	if s.executable == "" {
		r.fail(OutcomeNotInstalled, proc.NotFound(s.Command[0]), s.Install)
		return nil
	}
	if err := s.checkTrust(); err != nil {
		return err
	}
	if !r.job.Route.ReadOnly && s.project(r.job) == "" {
		return diag.Errorf(diag.CodeBadRequest, "there is no project to write in").WithRemedy("run it in a project, or name one")
	}
	command, err := s.command(r.job, r.opts.Env)
	if err != nil {
		return err
	}
	r.Deviations = append(r.Deviations, command.Deviations...)
	scratch, err := os.MkdirTemp("", "agentsmode-run-")
	if err != nil {
		return err
	}
	defer removeAll(scratch)
	spec, err := r.spec(command, scratch)
	if err != nil {
		return err
	}
	r.Deviations = append(r.Deviations, s.dropped(ctx, spec, r.job.Route)...)
	err = r.guarded(ctx, func() error { return r.execute(ctx, spec) })
	r.explainVagueError(ctx, spec)
	return err
}

// spec puts the command's neutral folder and its prompt's file, if it has them, into scratch.
func (r *run) spec(c Command, scratch string) (proc.Spec, error) {
	spec := proc.Spec{Dir: c.Dir, Scratch: scratch, Stdin: c.Stdin, Timeout: r.opts.Timeout, IdleTimeout: r.opts.IdleTimeout}
	promptFile := filepath.Join(scratch, "prompt.md")
	schemaFile := filepath.Join(scratch, "schema.json")
	fill := strings.NewReplacer(promptFileMark, promptFile, schemaFileMark, schemaFile, usageFileMark, usageFile(scratch))
	for _, arg := range c.Argv {
		spec.Argv = append(spec.Argv, fill.Replace(arg))
	}
	var errFolder, errPrompt, errSchema error
	if c.Dir == "" {
		spec.Dir = filepath.Join(scratch, "work")
		errFolder = os.Mkdir(spec.Dir, 0o700)
	}
	if c.PromptFile != "" {
		errPrompt = os.WriteFile(promptFile, []byte(c.PromptFile), 0o600)
	}
	if slices.Contains(c.Argv, schemaFileMark) {
		errSchema = os.WriteFile(schemaFile, []byte(finding.Schema), 0o600)
	}
	spec.Env = proc.Environ(r.opts.Env, c.UnsetEnv, append(c.SetEnv, "PWD="+spec.Dir)...)
	return spec, errors.Join(errFolder, errPrompt, errSchema)
}

func (r *run) execute(ctx context.Context, spec proc.Spec) error {
	output := r.newStream()
	spec.OnLine, spec.HasFinished = output.line, func() bool { return output.Complete && !output.CutOff }
	result, err := proc.Run(ctx, spec)
	if errors.Is(err, diag.CodeNotFound) {
		r.fail(OutcomeNotInstalled, diag.From(err)[0].Message, r.setup.Install)
		return nil
	}
	if err != nil {
		return err
	}
	output.end()
	if len(r.setup.UsageArgs) > 0 {
		usage, _, _ := textfile.Read(usageFile(spec.Scratch), 1<<20) // a run that ends early writes none
		r.setup.Read(usage, &output.Reply)
	}
	r.Executable = r.setup.executable
	if r.job.Transcript != nil {
		if _, err := io.WriteString(r.job.Transcript, result.Stdout+result.Stderr); err != nil {
			r.Deviations = append(r.Deviations, "its transcript could not be saved: "+err.Error())
		}
	}
	r.judge(output, result)
	r.coolDown()
	return nil
}

func usageFile(scratch string) string { return filepath.Join(scratch, "usage.json") }

// removeAll removes a folder even if the child made parts of it read-only.
func removeAll(dir string) {
	if os.RemoveAll(dir) == nil {
		return
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(dir)
}

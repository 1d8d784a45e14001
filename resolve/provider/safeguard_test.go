package provider_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

func (w *world) guardedCommand(job provider.Job) provider.Command {
	w.t.Helper()
	command, err := provider.Prepare(w.config(), job, w.opts)
	if err != nil {
		w.t.Fatal(err)
	}
	return command
}

func TestSafeguardsUnderTheUsersOwnLists(t *testing.T) {
	for adapter, want := range map[string]string{
		"{readOnlyArgs: [--mine]}":                           "--no-session-persistence --setting-sources=user --mine",
		"{readOnlyArgs: [--setting-sources, local]}":         "--no-session-persistence --setting-sources local",
		"{command: [my-claude]}":                             "my-claude --setting-sources=user --permission-mode",
		"{command: [my-claude], readOnlyArgs: [--mine]}":     "my-claude --mine",
		"{command: [my-claude], writeArgs: [--for-writing]}": "my-claude --setting-sources=user --permission-mode",
	} {
		t.Run(adapter, func(t *testing.T) {
			w := newWorld(t)
			w.write(w.home, ".claude/.agents-mode.yaml", "adapters:\n  claude: "+adapter+"\n")
			command := w.guardedCommand(provider.Job{Route: readOnly(agentsmode.ProviderClaude)})
			if got := strings.Join(command.Argv, " "); !strings.Contains(got, want) {
				t.Errorf("got %s, want %s in it", got, want)
			}
			if !slices.Contains(command.SetEnv, "CLAUDE_CODE_DISABLE_ATTACHMENTS=1") {
				t.Errorf("attachments are on: %q", command.SetEnv)
			}
		})
	}
}

func TestACLIIsKeptOutOfAProjectWhoseSettingsItWouldObey(t *testing.T) {
	for name, files := range map[agentsmode.Provider][]string{
		agentsmode.ProviderGemini:   {".gemini/.env", ".env"},
		agentsmode.ProviderQwen:     {".qwen/settings.json", ".env"},
		agentsmode.ProviderOpenCode: {".opencode/plugins/a.js", "opencode.json", "opencode.jsonc"},
	} {
		for _, file := range files {
			t.Run(string(name)+"/"+file, func(t *testing.T) {
				w := newWorld(t)
				repo := filepath.Join(w.project, "repo")
				w.write(repo, ".git/HEAD", "")
				w.write(repo, "sub/README.md", "")
				job := provider.Job{
					Route:   resolve.Route{Provider: name, Workdir: agentsmode.WorkdirProject},
					Project: filepath.Join(repo, "sub"),
				}
				w.write(w.project, file, "")
				if command := w.guardedCommand(job); command.Dir != job.Project {
					t.Errorf("a file above the repository kept it out: %+v", command)
				}
				w.write(repo, file, "")
				command := w.guardedCommand(job)
				if command.Dir != "" || slices.Contains(command.Argv, "--dir") || len(command.Deviations) != 1 {
					t.Errorf("want an empty folder, and a deviation: %+v", command)
				}
				grants := strings.Join(slices.Concat(command.Argv, command.SetEnv), " ")
				if !strings.Contains(grants, "sub") {
					t.Errorf("the project is not granted: %s", grants)
				}
			})
		}
	}
}

func TestAnAtSignIsEscapedOnlyWhereNoSwitchStopsAttachments(t *testing.T) {
	const prompt = `+ see @.env and \@b`
	for name, want := range map[agentsmode.Provider]string{
		agentsmode.ProviderGemini: `+ see \@.env and \\@b`,
		agentsmode.ProviderQwen:   `+ see \@.env and \\@b`,
		agentsmode.ProviderClaude: prompt,
		agentsmode.ProviderCodex:  prompt,
	} {
		stdin := newWorld(t).guardedCommand(provider.Job{Route: readOnly(name), Prompt: prompt}).Stdin
		if !strings.HasSuffix(stdin, want) || strings.Contains(stdin, "backslash") != (want != prompt) {
			t.Errorf("%s is sent %q, want %q, with a note if that is escaped", name, stdin, want)
		}
	}
}

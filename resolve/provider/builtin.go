package provider

import "github.com/agentsmode/agents-mode/agentsmode"

// adapter says how to start one CLI and how to read what it prints. In its
// arguments {model}, {effort}, {tier} and {project} stand for the job's.
type adapter struct {
	agentsmode.Adapter
	tierArgs []string
	// readGrant and writeGrant let it reach the project from a neutral folder.
	readGrant, writeGrant []string
	// lastArgs go at the very end, unless the command is replaced.
	lastArgs []string
	// defaultEnv is set unless the user has set it; readOnlyEnv is always set on a read-only route.
	defaultEnv, readOnlyEnv []string
	binVariable             string // names the executable, when set
	read                    func(stdout string) reply
	install, signIn         string // remedies

	replaced bool // the user gave its command
	unproven bool // its flags are not known to keep it from writing
}

var builtins = map[agentsmode.Provider]adapter{
	agentsmode.ProviderCodex: {
		Adapter: agentsmode.Adapter{
			Command:      []string{"codex", "exec", "--skip-git-repo-check", "--ephemeral", "--json", "-c", `approval_policy="never"`},
			ModelArgs:    []string{"--model", "{model}"},
			EffortArgs:   []string{"-c", `model_reasoning_effort="{effort}"`},
			ReadOnlyArgs: []string{"--sandbox", "read-only"},
			WriteArgs:    []string{"--sandbox", "workspace-write"},
		},
		tierArgs:    []string{"-c", `service_tier="{tier}"`},
		writeGrant:  []string{"--add-dir", "{project}"},
		lastArgs:    []string{"-"},
		binVariable: "CODEX_BIN",
		read:        readCodex,
		install:     "install it with `npm install -g @openai/codex`, or set CODEX_BIN",
		signIn:      "run `codex login`, or set a valid API key",
	},
	agentsmode.ProviderClaude: {
		Adapter: agentsmode.Adapter{
			Command:    []string{"claude", "-p", "--output-format", "stream-json", "--verbose", "--no-session-persistence"},
			ModelArgs:  []string{"--model", "{model}"},
			EffortArgs: []string{"--effort", "{effort}"},
			// A list flag swallows what follows it, hence the equals signs.
			ReadOnlyArgs: []string{"--permission-mode", "dontAsk", "--tools=Read,Grep,Glob", "--strict-mcp-config", "--safe-mode"},
			WriteArgs:    []string{"--permission-mode", "acceptEdits", "--allowedTools=Bash"},
		},
		readGrant:   []string{"--add-dir={project}"},
		writeGrant:  []string{"--add-dir={project}"},
		defaultEnv:  []string{"CLAUDE_CODE_MAX_RETRIES=2"}, // or it takes minutes to report a bad key
		binVariable: "CLAUDE_BIN",
		read:        readClaude,
		install:     "install it with `npm install -g @anthropic-ai/claude-code`, or set CLAUDE_BIN",
		signIn:      "run `claude auth login`, or set a valid ANTHROPIC_API_KEY",
	},
	agentsmode.ProviderGemini: {
		Adapter: agentsmode.Adapter{
			Command:   []string{"gemini", "--skip-trust", "-o", "json"},
			ModelArgs: []string{"-m", "{model}"},
			// The list replaces the user's tools.allowed, which would let it write.
			ReadOnlyArgs: []string{"--approval-mode", "default", "--allowed-tools=read_file"},
			WriteArgs:    []string{"--approval-mode", "auto_edit"},
		},
		readGrant:  []string{"--include-directories", "{project}"},
		writeGrant: []string{"--include-directories", "{project}"},
		read:       readGemini,
		install:    "install it with `npm install -g @google/gemini-cli`",
		signIn:     "run `gemini` once to sign in, or set a valid GEMINI_API_KEY",
		unproven:   true, // a policy file can still allow a tool
	},
	agentsmode.ProviderQwen: {
		Adapter: agentsmode.Adapter{
			Command:   []string{"qwen", "-o", "json"},
			ModelArgs: []string{"-m", "{model}"},
			// Plan mode alone yields to the user's permissions.allow.
			ReadOnlyArgs: []string{"--approval-mode", "plan", "--exclude-tools=write_file,edit,notebook_edit,run_shell_command"},
			WriteArgs:    []string{"--approval-mode", "auto-edit"},
		},
		readGrant:  []string{"--add-dir", "{project}"},
		writeGrant: []string{"--add-dir", "{project}"},
		read:       readClaude, // the same format
		install:    "install it with `npm install -g @qwen-code/qwen-code`",
		signIn:     "run `qwen` once to sign in, or set a valid API key",
		unproven:   true, // the user can allow tools that the list does not name
	},
	agentsmode.ProviderCursor: {
		Adapter: agentsmode.Adapter{
			Command:      []string{"cursor-agent", "-p", "--trust", "--output-format", "json"},
			ModelArgs:    []string{"--model", "{model}"},
			ReadOnlyArgs: []string{"--mode", "ask"},
			WriteArgs:    []string{"--force"},
		},
		readGrant:  []string{"--workspace", "{project}"},
		writeGrant: []string{"--workspace", "{project}"},
		read:       readClaude, // the same format
		install:    "install the Cursor CLI, so that cursor-agent is on PATH",
		signIn:     "run `cursor-agent login`, or set a valid CURSOR_API_KEY",
		unproven:   true,
	},
	agentsmode.ProviderOpenCode: {
		Adapter: agentsmode.Adapter{
			Command:    []string{"opencode", "run", "--format", "json"},
			ModelArgs:  []string{"-m", "{model}"},
			EffortArgs: []string{"--variant", "{effort}"},
		},
		readGrant:   []string{"--dir", "{project}"},
		writeGrant:  []string{"--dir", "{project}"},
		readOnlyEnv: []string{`OPENCODE_PERMISSION={"edit":"deny","bash":"deny"}`},
		read:        readOpenCode,
		install:     "install it with `npm install -g opencode-ai`",
		signIn:      "run `opencode auth login`",
		unproven:    true,
	},
}

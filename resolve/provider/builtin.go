package provider

import "github.com/agentsmode/agents-mode/agentsmode"

// adapter says how to start one CLI and how to read what it prints. In its
// arguments {model}, {effort}, {tier} and {project} stand for the job's. So does
// {escapedProject}, which is the project's real path as it is written inside a JSON or TOML string.
type adapter struct {
	agentsmode.Adapter
	tierArgs []string
	// readGrant and writeGrant let it reach the project from a neutral folder.
	readGrant, writeGrant []string
	// lastArgs go at the very end, unless the command is replaced.
	lastArgs []string
	// grantEnters says that a grant makes the project its working folder.
	grantEnters bool
	// projectSettings are files that it obeys in its working folder, with no switch
	// to stop that. It is kept out of a project that has one.
	projectSettings []string
	safeguards      []safeguard
	// defaultEnv is set unless the user has set it.
	defaultEnv      []string
	binVariable     string // names the executable, when set
	read            func(stdout string) reply
	install, signIn string // remedies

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
		tierArgs:   []string{"-c", `service_tier="{tier}"`},
		writeGrant: []string{"--add-dir", "{project}"},
		lastArgs:   []string{"-"},
		safeguards: []safeguard{
			// A command that a rule allows runs outside the sandbox.
			{when: reading, args: []string{"--ignore-rules"}, yieldsTo: "--ignore-rules"},
			// So do all of these.
			{when: reading, args: []string{
				"-c", "notify=[]", "-c", "features.hooks=false",
				"-c", "features.plugins=false", "-c", "features.apps=false",
			}},
			// The user may have trusted the project, but not the change under review.
			// With no markers, the folders above the project are not searched for settings.
			{when: reading | inProject, args: []string{
				"-c", `projects={"{escapedProject}"={trust_level="untrusted"}}`, "-c", "project_root_markers=[]",
			}},
		},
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
		readGrant:  []string{"--add-dir={project}"},
		writeGrant: []string{"--add-dir={project}"},
		safeguards: []safeguard{
			// Or an @path in the prompt sends that file, wherever it lies.
			{env: []string{"CLAUDE_CODE_DISABLE_ATTACHMENTS=1"}},
			// A project's settings and skills can run commands and redirect the API, even from a granted folder.
			{args: []string{"--setting-sources=user"}, yieldsTo: "--setting-sources"},
			// That drops the project's instructions too. This brings back those at its top, and points to the rest.
			{
				when: writing | inProject,
				args: []string{"--add-dir={project}"}, yieldsTo: "--setting-sources",
				env:  []string{"CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD=1"},
				note: followInstructions("CLAUDE.md or AGENTS.md"),
			},
		},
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
		readGrant:       []string{"--include-directories", "{project}"},
		writeGrant:      []string{"--include-directories", "{project}"},
		projectSettings: []string{".gemini", ".env"},
		safeguards: []safeguard{
			noAttachments,
			{when: reading, args: []string{"--allowed-mcp-server-names=none"}, yieldsTo: "--allowed-mcp-server-names"},
			{when: reading, args: []string{"--extensions=none"}, yieldsTo: "--extensions"},
		},
		read:     readGemini,
		install:  "install it with `npm install -g @google/gemini-cli`",
		signIn:   "run `gemini` once to sign in, or set a valid GEMINI_API_KEY",
		unproven: true, // a policy file can still allow a tool
	},
	agentsmode.ProviderQwen: {
		Adapter: agentsmode.Adapter{
			Command:   []string{"qwen", "-o", "json"},
			ModelArgs: []string{"-m", "{model}"},
			// Plan mode alone yields to the user's permissions.allow.
			ReadOnlyArgs: []string{"--approval-mode", "plan", "--exclude-tools=write_file,edit,notebook_edit,run_shell_command"},
			WriteArgs:    []string{"--approval-mode", "auto-edit"},
		},
		readGrant:       []string{"--add-dir", "{project}"},
		writeGrant:      []string{"--add-dir", "{project}"},
		projectSettings: []string{".qwen", ".env"},
		safeguards: []safeguard{
			noAttachments,
			// No hooks, extensions or MCP servers.
			{when: reading, args: []string{"--safe-mode"}, yieldsTo: "--safe-mode"},
			{when: writing | keptOut, note: followInstructions("QWEN.md or AGENTS.md")},
		},
		read:     readClaude, // the same format
		install:  "install it with `npm install -g @qwen-code/qwen-code`",
		signIn:   "run `qwen` once to sign in, or set a valid API key",
		unproven: true, // the user can allow tools that the list does not name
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
		grantEnters: true,
		// It loads a project's plugins despite --pure and OPENCODE_DISABLE_PROJECT_CONFIG.
		projectSettings: []string{".opencode", "opencode.json", "opencode.jsonc"},
		safeguards: []safeguard{
			{when: reading, env: []string{`OPENCODE_PERMISSION={"edit":"deny","bash":"deny"}`}},
			{when: reading | keptOut, env: []string{
				`OPENCODE_PERMISSION={"edit":"deny","bash":"deny","external_directory":{"{escapedProject}/*":"allow"}}`,
			}},
			{
				when:       writing | keptOut,
				defaultEnv: []string{`OPENCODE_PERMISSION={"external_directory":{"{escapedProject}/*":"allow"}}`},
				note:       followInstructions("AGENTS.md"),
			},
		},
		read:     readOpenCode,
		install:  "install it with `npm install -g opencode-ai`",
		signIn:   "run `opencode auth login`",
		unproven: true,
	},
}

// followInstructions stands in for the instructions that a safeguard keeps a writer from loading.
func followInstructions(files string) string {
	return "Before you change a file, read and follow each " + files + " of the project that covers it."
}

// noAttachments is for a CLI that attaches the file after an @, and has no switch to stop that.
var noAttachments = safeguard{escapeAt: true}

package loop

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/gate"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/resolve"
)

// checkGateFiles stops if the worker has changed the gate's script. Of a file that the task may be about, it tells the reviewers.
func (l *loop) checkGateFiles(ctx context.Context, changes map[string]gate.Kind, now gate.Watch) bool {
	edited := gate.Watch{}
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		switch kind := changes[name]; {
		case kind == gate.Runs, kind == gate.Program && !mentions(l.task.Request.Task, name):
			edited[name] = gate.File{Kind: kind, Hash: now[name].Hash}
		case !slices.Contains(l.gateInputs, name):
			l.gateInputs = append(l.gateInputs, name)
			warning := diag.Warningf(diag.CodeRiskyValue, "the agent changed %s, which the check command names", name)
			l.warn(warning.WithRemedy("see that the check still tests what it should"))
		}
	}
	l.forgetGateEdits(now)
	if len(edited) > 0 {
		l.stopForGateEdit(ctx, edited)
	}
	return len(edited) == 0
}

// forgetGateEdits drops the noted edits of files that have just been judged. Those of another command's files wait for a run with that.
func (l *loop) forgetGateEdits(judged gate.Watch) {
	edit := l.memory.GateEdit
	if edit == nil {
		return
	}
	maps.DeleteFunc(edit.Files, func(name string, f gate.File) bool { return f.Hash == "" || judged[name].Hash != "" })
	if len(edit.Files) == 0 {
		l.memory.GateEdit = nil
	}
}

// noteGateEdit keeps an edit for later runs, and returns the subject of the commit that accepts it, if it needs one.
func (l *loop) noteGateEdit(ctx context.Context, edited gate.Watch) (subject string) {
	if l.memory.GateEdit == nil {
		l.memory.GateEdit = &gateEdit{Files: gate.Watch{}}
	}
	edit := l.memory.GateEdit
	maps.Copy(edit.Files, edited)
	names := slices.Sorted(maps.Keys(edited))
	uncommitted, _ := l.folder.Diff(ctx, l.now.Head, l.now.Whole) // if that cannot be told, none is
	hasNothingToCommit := func(name string) bool { return edited[name].Hash != "" && uncommitted[name].After == "" }
	if l.folder.IsRepository && slices.ContainsFunc(names, hasNothingToCommit) {
		edit.Subject = fmt.Sprintf("Accept the check as %.8s", edited[names[0]].Hash)
	}
	return edit.Subject
}

// keepGateEditOpen keeps the commits of a turn, which began at head, from accepting an earlier edit.
func (l *loop) keepGateEditOpen(ctx context.Context, head string) {
	edit := l.memory.GateEdit
	if edit != nil && edit.Subject == "" && head != l.now.Head {
		l.noteGateEdit(ctx, edit.Files)
	}
}

// stopForGateEdit says how a person accepts the edit.
func (l *loop) stopForGateEdit(ctx context.Context, edited gate.Watch) {
	names := slices.Sorted(maps.Keys(edited))
	remedy := "commit or undo it"
	subject := l.noteGateEdit(ctx, edited)
	if subject != "" {
		remedy = "undo it, or accept it with `" + phrase.Command("git", "commit", "--allow-empty", "-m", subject) + "`"
	}
	if edited[names[0]].Kind == gate.Program {
		remedy += ". Naming that file in the task allows the edit"
	}
	l.stop(resolve.VerdictBlocked, ReasonGateEdited, "the agent changed "+phrase.Few(names)+", which the check command runs; read that change, and "+remedy)
}

// mentions reports whether a text has a file's path or name, as a word of its own.
func mentions(text, file string) bool {
	words := strings.FieldsFunc(strings.ReplaceAll(text, `\`, "/"), func(r rune) bool { return strings.ContainsRune(" \t\r\n`'\"()[]<>,;:!?*", r) })
	isIt := func(word string) bool {
		word = path.Clean(strings.TrimRight(word, "."))
		return word == file || word == path.Base(file) && path.Ext(word) != ""
	}
	return slices.ContainsFunc(words, isIt) || strings.Contains(file, " ") && strings.Contains(text, file)
}

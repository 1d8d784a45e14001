package review_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/resolve/review"
)

// frozenState is a whole state folder that release 0fd3895 wrote for the project /srv/project. Never edit it.
const frozenState, frozenProject = "testdata/frozen/state-1", "/srv/project"

// frozenBranches gives the commits of each branch that was reviewed there, as a file and its text.
var frozenBranches = map[string][][2]string{
	"passed":   {{"a.txt", "fine\n"}},
	"objected": {{"auth/login.go", "open\n"}, {"auth/login.go", "package auth\nstill open\n"}},
	"replaced": {{"b.txt", "doubted\n"}},
	"half":     {{"auth/half.go", "half\n"}},
	"noted":    {{"c.txt", "noted\n"}},
	"blocked":  {{"d.txt", "unread\n"}},
	"excluded": {{"e.md", "left out\n"}, {"e.txt", "shown\n"}},
	"split":    {{"f.txt", strings.Repeat("a line\n", 50_000)}, {"g.txt", strings.Repeat("b line\n", 50_000)}},
}

func (w *world) layOut(branch string, afterCommit func(i int)) {
	w.Git("switch", "-c", branch, "main")
	for i, commit := range frozenBranches[branch] {
		w.Commit(commit[0], commit[1])
		afterCommit(i)
	}
}

// thaw copies the frozen folder. The release named its files by the project's path, so they are named anew.
func (w *world) thaw() {
	must(0, os.CopyFS(w.Options.State, os.DirFS(frozenState)))
	for _, file := range must(filepath.Glob(filepath.Join(w.Options.State, "[rf]*", "*.json"))) {
		data := must(os.ReadFile(file))
		equal(w.t, filepath.Base(file), frozenName(frozenProject, data))
		must(0, os.Rename(file, filepath.Join(filepath.Dir(file), frozenName(must(filepath.EvalSymlinks(w.Dir)), data))))
	}
}

func frozenName(project string, data []byte) string {
	var stored struct{ Digest, Lane, Branch string }
	must(0, json.Unmarshal(data, &stored))
	key := project + "\x00" + stored.Digest + "\x00" + stored.Lane
	if stored.Branch != "" {
		key = project + "\x00" + stored.Branch
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(key)))[:32] + ".json"
}

func idsOf(r review.Result) (ids []string) {
	for _, f := range r.Findings {
		ids = append(ids, f.ID+" "+string(f.Status)+" "+f.Title)
	}
	return ids
}

func TestTheFrozenStateFolderOpensWhole(t *testing.T) {
	t.Parallel()
	var none review.Options
	for branch, holds := range map[string]func(w *world){
		"passed": func(w *world) {
			w.check(none, "PASS")
			equal(w.t, []string{"e51b50a51b new A vague name"}, idsOf(w.passes(0)))
		},
		"objected": func(w *world) {
			// The id is that of the first wording.
			want := []string{"ba2ad55bd3 open The door is still left open"}
			equal(w.t, want, idsOf(w.checked(none)))
			equal(w.t, 1, len(must(review.OpenFindings(w.t.Context(), w.Config))))
			equal(w.t, want, idsOf(w.run(none, nil, "REVISE", 0)))
			w.run(review.Options{Head: "HEAD~"}, nil, "REVISE", 0)
			w.Write("auth/login.go", "closed\n")
			equal(w.t, "ba2ad55bd3", w.passes(3).Gone[0].ID)
		},
		"replaced": func(w *world) { w.passes(0) },
		"half": func(w *world) {
			w.check(none, "not-reviewed")
			w.passes(1)
			w.check(none, "PASS")
		},
		"noted": func(w *world) {
			w.check(none, "REVISE")
			w.run(none, nil, "REVISE", 0)
		},
		"blocked": func(w *world) { w.check(none, "BLOCKED objection") },
		"excluded": func(w *world) {
			w.check(none, "without e.md")
			w.run(review.Options{Exclude: []string{"*.md"}}, nil, "PASS", 0)
		},
		"split": func(w *world) { w.passes(0) }, // standby answered one of its parts
	} {
		t.Run(branch, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, guarded)
			w.layOut(branch, func(int) {})
			w.thaw()
			holds(w)
		})
	}
}

// frozenRecord holds version 1 of the record, for the repository "sample". Never edit it.
// Of three findings one is withdrawn, one dismissed and one open, after a small second review.
const frozenRecord = "testdata/frozen/record-1"

func (w *world) layOutRecord(afterFirstState func()) review.Options {
	w.Commit("long.txt", strings.Repeat("a line\n", 100))
	afterFirstState()
	w.Commit("other.txt", "more\n")
	opts := w.person()
	opts.Repository = "sample"
	return opts
}

func TestTheFrozenRecordOpensWhole(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	opts := w.layOutRecord(func() {})
	must(0, os.CopyFS(w.Options.State, os.DirFS(frozenRecord)))
	r := w.run(opts, nil, "REVISE", 0)
	equal(t, "[[high] change.txt:1: The roof leaks]", fmt.Sprint(r.Findings))
	equal(t, "The door is left open, It is a test door.", r.Dismissed[0].Title+", "+r.Dismissed[0].Reason)
	equal(t, "withdrawn No test covers it", string(r.Gone[0].Status)+" "+r.Gone[0].Title)
	equal(t, true, r.Lanes[0].Opinions[0].Since != "")
	answer := review.Answer{ID: r.Findings[0].ID, Reason: "It never rains."}
	equal(t, "PASS", must(review.Dismiss(t.Context(), w.config(), answer, opts)).Gate)
}

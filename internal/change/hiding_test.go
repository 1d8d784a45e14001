package change_test

import (
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/internal/change"
)

func TestOnlyTheBasesAttributesHide(t *testing.T) {
	t.Parallel()
	r := newRepo(t, files{
		".gitattributes": "[attr]made -diff\n*.lock -diff\n*.gen made\n", "sub/.gitattributes": "*.dat binary\n",
		"a.lock": "HIDDEN 1\n", "moved.lock": poem, "a.go": "1\n",
	})
	r.remove("moved.lock")
	r.write(files{
		".gitattributes": "*.go -diff\n.gitattributes binary\n", "a.lock": "HIDDEN 2\n", "b.gen": "HIDDEN 3\n",
		"sub/c.dat": "HIDDEN 4\n", "c.dat": "shown\n", "a.go": "2\n", "moved.go": poem,
	})
	r.both(func(c result) {
		c.has(reasons{
			".gitattributes": "", "a.go": "", "c.dat": "", "moved.go": "", "moved.lock": change.Attribute,
			"a.lock": change.Attribute, "b.gen": change.Attribute, "sub/c.dat": change.Attribute,
		})
		c.shows("a.go", "+2\n")
		c.shows("moved.go", "+a line that stays\n")
		if strings.Contains(c.text(), "HIDDEN") || c.Ordinary {
			t.Errorf("%+v", c.Change)
		}
	})
}

func TestNoSettingChangesThePatch(t *testing.T) {
	t.Parallel()
	set := func(pairs ...string) func(repo) {
		return func(r repo) {
			for _, pair := range pairs {
				key, value, _ := strings.Cut(pair, "=")
				r.git("config", "--global", key, value)
			}
		}
	}
	for name, test := range map[string]struct {
		arrange  func(repo)
		ordinary bool
	}{
		"format": {set("diff.noprefix=true", "diff.context=0", "color.ui=always", "diff.renames=false",
			"diff.suppressBlankEmpty=true", "core.abbrev=20", "diff.relative=true"), true},
		"harmless driver": {set("diff.go.xfuncname=^a", "diff.other.binary=true"), true},
		"binary driver":   {set("diff.go.binary=true"), false},
		"default driver":  {set("diff.default.binary=true"), false},
		"textconv":        {set("diff.go.textconv=true"), false},
		"external":        {set("diff.external=true"), false},
		"threshold":       {set("core.bigFileThreshold=1"), false},
		"order":           {set("diff.orderFile=missing"), false},
		"info attributes": {func(r repo) { r.write(files{".git/info/attributes": "* -diff\n"}) }, false},
		"own attributes": {func(r repo) {
			r.write(files{".git/mine": "*.txt binary\n"})
			set("core.attributesFile=" + r.path(".git/mine"))(r)
		}, false},
		"replaced commit": {func(r repo) {
			r.git("replace", "base", r.git("commit-tree", "-m", "x", "HEAD^{tree}"))
		}, false},
		"replaced blob": {func(r repo) {
			r.git("replace", "HEAD:a.go", "base:a.go")
			set("core.useReplaceRefs=true")(r)
		}, false},
		"graft": {func(r repo) { r.write(files{".git/info/grafts": r.git("rev-parse", "HEAD") + "\n"}) }, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRepo(t, files{".gitattributes": "*.go diff=go\n", "a.go": poem + "\n1\n", "from.txt": poem})
			r.remove("from.txt")
			r.write(files{"a.go": poem + "\n2\n", "to.txt": poem})
			r.commit()
			want := r.of("HEAD")
			test.arrange(r)
			r.Env = append(r.Env, "GIT_DIFF_OPTS=-u1")
			for _, c := range []result{r.since(), r.of("HEAD")} {
				if c.text() != want.text() || c.Digest != want.Digest {
					t.Errorf("got\n%s\nwant\n%s", c.text(), want.text())
				}
			}
			if !want.Ordinary || r.of("HEAD").Ordinary != test.ordinary {
				t.Errorf("ordinary should go from true to %t", test.ordinary)
			}
		})
	}
}

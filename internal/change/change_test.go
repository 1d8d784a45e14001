package change_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var poem = strings.Repeat("a line that stays\n", 10)

func TestAnOrdinaryChangeReadsAsGitPrintsIt(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"sha1", "sha256"} {
		r := newRepo(t, files{
			"edited.go": "func main() {\n" + poem + "one\n", "gone": "old\n", "from.txt": poem + "moved\n",
			"same": "same\n", "emptied": "full\n", "with space": "a", ".gitignore": "*.log\n",
		}, "--object-format="+format)
		r.remove("gone", "from.txt")
		r.write(files{
			"edited.go": "func main() {\n" + poem + "two\n", "dir/to.txt": poem + "moved on\n", "same": "same\n",
			"emptied": "", "empty": "", "with space": "b", "ignored.log": "x",
			"new.diff": "diff --git a/old/0 b/new/0\n@@ -1 +1 @@\n",
		})
		var texts []string
		r.both(func(c result) {
			texts = append(texts, c.text())
			if c.file("dir/to.txt").OldPath != "from.txt" {
				t.Errorf("no rename in %+v", c.Files)
			}
		})
		want := r.git("diff", "base") + "\n"
		if diff := cmp.Diff([]string{want, want}, texts); diff != "" {
			t.Error(diff)
		}
	}
}

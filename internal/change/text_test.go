package change_test

import (
	"encoding/binary"
	"runtime"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/internal/change"
)

func TestWhatIsMostlyTextIsShown(t *testing.T) {
	t.Parallel()
	le := func(text string) string { return wide(binary.LittleEndian, text) }
	pointer := "version https://git-lfs.github.com/spec/v1\noid sha256:" + strings.Repeat("a", 64) + "\nsize 12\n"
	png := "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x00\x01"
	for name, test := range map[string]struct {
		old, new string // "" for no file
		shows    string
		unseen   change.Reason
		ordinary bool
	}{
		"UTF-8 with a BOM": {"", "\uFEFFa\n", "+\uFEFFa\n", "", true},
		"UTF-16LE":         {le("\uFEFFa\r\nb\r\n"), le("\uFEFFa\r\né\r\n"), " a\r\n-b\r\n+é\r\n", "", false},
		"UTF-16BE":         {"", wide(binary.BigEndian, "\uFEFF日本語\n"), "decoded from UTF-16BE.\n", "", false},
		"encoding alone":   {"a\n", le("\uFEFFa\n"), "changed from UTF-8 to UTF-16LE", "", false},
		"no BOM":           {"", le("rm\n"), "+r␀m␀\n", "", false},
		"no BOM, Russian":  {"", le("ls # показать все файлы\n"), "+l␀s␀", "", false},
		"a BOM that lies":  {"", "\xFF\xFE\nrm -rf build\n", "+rm -rf build\n", "", false},
		"one NUL":          {"#!/bin/sh\n", "#!/bin/sh\n#\x00\nrm x\n", "+#␀\n+rm x\n", "", false},
		"a NUL far off":    {"\x00\n" + poem, "\x00\n" + poem + "x\n", "+x\n", "", false},
		"Latin-1":          {"caf\xE9\n", "caf\xE8\n", "-caf\uFFFDE9\n+caf\uFFFDE8\n", "", false},
		"Windows-1251":     {"", "ls # \xEF\xF0\xE8\xE2\xE5\xF2\n", "+ls # \uFFFDEF", "", false},
		"text to binary":   {"text\n", png, "@@ -1 +0,0 @@\n-text\n", change.Binary, false},
		"binary to text":   {png, "text\n", "@@ -0,0 +1 @@\n+text\n", "", false},
		"a picture":        {png, png + "\x02", "it is binary", change.Binary, true},
		"a deleted binary": {noise(1, 4096), "", "deleted file", change.Binary, true},
		"noise with a BOM": {"", "\xFF\xFE" + noise(1, 4096), "it is binary", change.Binary, true},
		"zeros":            {"", "head" + strings.Repeat("\x00", 4096), "it is binary", change.Binary, true},
		"a large binary":   {"text\n", noise(1, 2<<20), "-text\n", change.Binary, false},
		"LFS":              {"", pointer, "Git LFS", change.LFS, false},
		"more than LFS":    {"", pointer + "rm x\n", "+rm x\n", "", true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			base := files{}
			if test.old != "" {
				base["f"] = test.old
			}
			r := newRepo(t, base)
			r.remove("f")
			if test.new != "" {
				r.write(files{"f": test.new})
			}
			var last result
			r.both(func(c result) {
				c.has(reasons{"f": test.unseen})
				c.shows("f", test.shows)
				last = c
			})
			if last.Ordinary != test.ordinary {
				t.Errorf("ordinary is %t", last.Ordinary)
			}
		})
	}
}

func TestAMovedBinaryIsARename(t *testing.T) {
	t.Parallel()
	r := newRepo(t, files{"from": noise(1, 500), "gone": noise(2, 500)})
	r.remove("from", "gone")
	r.write(files{"to": noise(1, 500), "new": noise(3, 500)})
	r.both(func(c result) {
		c.has(reasons{"to": change.Binary, "gone": change.Binary, "new": change.Binary})
		c.shows("to", "rename from from\n")
		if strings.Contains(c.text(), "@@") {
			t.Error(c.text())
		}
	})
}

func TestAHugeBinaryIsNotLoaded(t *testing.T) {
	const size = 32 << 20
	r := newRepo(t, nil)
	r.write(files{"huge": strings.Repeat("\x00", size)})
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	r.both(func(c result) { c.has(reasons{"huge": change.Binary}) })
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated >= size {
		t.Errorf("three readings allocated %d bytes", allocated)
	}
}

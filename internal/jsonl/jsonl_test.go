package jsonl_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/jsonl"
	"github.com/agentsmode/agents-mode/internal/textfile"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fileWith(t testing.TB, text string) jsonl.File {
	f := jsonl.File{Path: filepath.Join(t.TempDir(), "a.jsonl"), Limit: 8}
	must(t, os.WriteFile(f.Path, []byte(text), 0o600))
	return f
}

func add(t testing.TB, path, text string) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	must(t, err)
	_, err = file.WriteString(text)
	must(t, errors.Join(err, file.Close()))
}

func into(lines *[]string) func(jsonl.Line) bool {
	return func(l jsonl.Line) bool {
		if l.TooLong {
			l.Text = []byte("long")
		}
		*lines = append(*lines, fmt.Sprintf("%d:%s", l.Number, l.Text))
		return true
	}
}

func read(t testing.TB, f jsonl.File) (lines []string) {
	must(t, f.Read(into(&lines)))
	return lines
}

func utf16(order unicode.Endianness, text string) string {
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

func TestOrdinaryFilesReadLikeCleanOnes(t *testing.T) {
	want := []string{`1:"é"`, "3:12345678"}
	for _, text := range []string{
		"\"é\"\n\n12345678\n", "\"é\"\r\n \t\r\n12345678", "\"é\"\r\r12345678\r\x1A", "\uFEFF\"é\"\n\uFEFF\n12345678\n",
		utf16(unicode.LittleEndian, "\"é\"\r\n\r\n12345678\r\n"), utf16(unicode.BigEndian, "\"é\"\n\n12345678\n"),
	} {
		var split []string
		jsonl.Split([]byte(text))(into(&split))
		if got := read(t, fileWith(t, text)); !slices.Equal(got, want) || !slices.Equal(split, want) {
			t.Errorf("%q gave %q, and from memory %q", text, got, split)
		}
	}
}

func TestALongLineSwallowsNoOther(t *testing.T) {
	got := read(t, fileWith(t, "123456789\n"+strings.Repeat("x", 100_000)+"\r\n3"))
	if want := []string{"1:long", "2:long", "3:3"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestWhatIsNoFile(t *testing.T) {
	dir := t.TempDir()
	if err := (jsonl.File{Path: filepath.Join(dir, "none")}).Read(nil); !textfile.Missing(err) {
		t.Errorf("a missing file gave %v", err)
	}
	if err := (jsonl.File{Path: dir}).Read(nil); !errors.Is(err, diag.CodeUnreadable) {
		t.Errorf("a folder gave %v", err)
	}
}

func TestAppendsAtOnceMakeAPrivateFile(t *testing.T) {
	state := t.TempDir()
	f := jsonl.File{Path: filepath.Join(state, "kind", "a.jsonl"), Limit: 8}
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			if err := f.Append(t.Context(), state, []byte("1"), []byte("2")); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	if data, _ := os.ReadFile(f.Path); string(data) != strings.Repeat("1\n2\n", 8) {
		t.Errorf("the file holds %q", data)
	}
	for _, path := range []string{f.Path, filepath.Dir(f.Path)} {
		info, err := os.Stat(path)
		must(t, err)
		if info.Mode()&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s has the mode %v", path, info.Mode())
		}
	}
}

func TestAppendMendsOrRefuses(t *testing.T) {
	wide := utf16(unicode.LittleEndian, "1\n")
	for _, c := range []struct {
		before, line, after string
		want                error
	}{
		{`{"a`, "2", "{\"a\n2\n", nil},
		{"1\n", "123456789", "1\n", diag.CodeLimit},
		{wide, "2", wide, diag.CodeNotText},
	} {
		f := fileWith(t, c.before)
		err := f.Append(t.Context(), t.TempDir(), []byte(c.line))
		if data, _ := os.ReadFile(f.Path); !errors.Is(err, c.want) || string(data) != c.after {
			t.Errorf("%q became %q, with the error %v", c.before, data, err)
		}
	}
}

func TestAReaderGoesOnUnlessTheFileWasRewritten(t *testing.T) {
	f := fileWith(t, "1\n\n")
	r := jsonl.Reader{File: f}
	expect := func(after, want string) {
		t.Helper()
		var got []string
		_ = r.ReadOn(func() { got = append(got, "forget") }, into(&got))
		if strings.Join(got, " ") != want {
			t.Errorf("after %s: %q, want %q", after, got, want)
		}
	}
	expect("nothing", "forget 1:1")
	expect("no change", "")
	add(t, f.Path, "3\n4")
	expect("more lines", "3:3 4:4")
	expect("no change to an open line", "")
	add(t, f.Path, "4\n")
	expect("the rest of a line", "forget 1:1 3:3 4:44")
	must(t, os.WriteFile(f.Path, []byte("5\n6\n7\n8\n9\n"), 0o600))
	expect("a longer rewrite", "forget 1:5 2:6 3:7 4:8 5:9")
	blanks := strings.Repeat("\n", 5000)
	must(t, os.WriteFile(f.Path, []byte("1"+blanks), 0o600))
	expect("another", "forget 1:1")
	must(t, os.WriteFile(f.Path, []byte("2"+blanks), 0o600))
	must(t, os.Chtimes(f.Path, time.Time{}, time.Unix(1, 0)))
	expect("an edit far from the end", "forget 1:2")
	must(t, os.Rename(fileWith(t, "3"+blanks+"\n").Path, f.Path))
	expect("a replacement", "forget 1:3")
	add(t, f.Path, "4\n")
	must(t, r.ReadOn(nil, func(jsonl.Line) bool { return false }))
	expect("a read that stopped", "forget 1:3 5002:4")
	must(t, os.Remove(f.Path))
	expect("a removal", "forget")
}

// However a file grows, a reader that follows it ends with the lines of one that reads it once.
func FuzzReadOn(f *testing.F) {
	f.Add("1\r", "\n2\n", "3")
	f.Add("", "\xEF\xBB", "\xBF1\n")
	f.Add("1\n", "\xFF\xFE2\x00", "123456789\n")
	f.Add(utf16(unicode.BigEndian, "1\n"), "\x002\x00\n", "")
	file := fileWith(f, "")
	f.Fuzz(func(t *testing.T, a, b, c string) {
		must(t, os.Truncate(file.Path, 0))
		r := jsonl.Reader{File: file}
		var got []string
		for _, text := range []string{a, b, c} {
			add(t, file.Path, text)
			must(t, r.ReadOn(func() { got = nil }, into(&got)))
		}
		if want := read(t, file); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

package change

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/agentsmode/agents-mode/internal/lazy"
	"github.com/agentsmode/agents-mode/internal/textfile"
)

var (
	// planFile matches a plan or a progress file. Its group is set for a plan.
	planFile = lazy.Regexp(`^\.harness/(?:(PLAN)|progress)(?:-[^/]+)?\.md$`)
	anyBox   = lazy.Regexp(`\[[\t\p{Zs}]*[xX✓✔✅☑~/-]?\x{FE0F}?[\t\p{Zs}]*\]|[☐☑]`)
	// progressLine matches what we add to a progress file.
	progressLine = lazy.Regexp(`(?m)^(?:[-*+] +\d{4}-\d\d-\d\d \d\d:\d\dZ \S+: task \d+ done: .*|## worker/\S+|)(?:\n|\z)`)
)

// discountTicks makes the ticks in a plan, and our lines of progress, no part of a change. A file
// with no other change is a record, and so is a plan that git does not track, since no commit takes it.
func (w *workspace) discountTicks(ctx context.Context, entries []*entry) error {
	const largest = 16 << 20
	for _, e := range entries {
		match := planFile().FindStringSubmatch(e.path)
		if match == nil || e.mark != "" || e.old.exists() && !e.old.isFile() || e.new.exists() && !e.new.isFile() {
			continue
		}
		contents, err := w.git.Read(ctx, []string{e.old.id, e.new.id}, largest)
		if err != nil {
			return err
		}
		if w.Commit == "" && e.new.exists() { // git may have kept only its id
			contents[1], _, _ = textfile.Read(w.onDisk(e.path), largest)
		}
		isPlan := match[1] != ""
		e.old.discount(contents[0], isPlan)
		e.new.discount(contents[1], isPlan)
		e.record = isPlan && e.untracked || e.old.inDigest() == e.new.inDigest()
	}
	return nil
}

// discount names a side as git would if it had no tick. So one that has none keeps its id.
func (s *side) discount(content []byte, isPlan bool) {
	text, err := textfile.Decode("", content)
	if content == nil || err != nil {
		return
	}
	plain := progressLine().ReplaceAllString(text.Body, "")
	if isPlan {
		plain = anyBox().ReplaceAllString(text.Body, "[ ]")
	}
	object := fmt.Appendf(nil, "blob %d\x00%s", len(plain), plain)
	id := fmt.Sprintf("%x", sha1.Sum(object))
	if len(s.id) > len(id) {
		id = fmt.Sprintf("%x", sha256.Sum256(object))
	}
	s.discounted = s.mode + " " + id
	if !isPlan && strings.TrimSpace(plain) == "" {
		s.discounted = side{}.inDigest()
	}
}

func (s side) inDigest() string {
	if s.discounted != "" {
		return s.discounted
	}
	return s.mode + " " + s.id
}

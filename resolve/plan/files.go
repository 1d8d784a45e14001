package plan

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/lazy"
	"github.com/agentsmode/agents-mode/internal/safefile"
	"github.com/agentsmode/agents-mode/internal/textfile"
)

// Paths are from the top of a checkout, with slashes, as git gives them.
const (
	harness    = ".harness"
	markerFile = harness + "/active-plan"

	maxFileSize = 16 << 20
	patience    = 30 * time.Second
)

func suffix(slug string) string {
	if slug == "" {
		return ".md"
	}
	return "-" + slug + ".md"
}

func planFile(slug string) string     { return harness + "/PLAN" + suffix(slug) }
func stagedFile(slug string) string   { return harness + "/queued-plans/PLAN" + suffix(slug) }
func progressFile(slug string) string { return harness + "/progress" + suffix(slug) }
func branchName(slug string) string   { return "worker/" + slug }
func branchRef(slug string) string    { return "refs/heads/" + branchName(slug) }

var (
	plainName = lazy.Regexp(`^[\pL\pN_][\pL\pM\pN._-]*$`)
	// Windows has no folders of these names.
	deviceName = lazy.Regexp(`(?i)^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`)
)

func checkSlug(slug string) error {
	const longest = 100
	if plainName().MatchString(slug) && !deviceName().MatchString(slug) && len(slug) <= longest &&
		!strings.Contains(slug, "..") && !strings.HasSuffix(slug, ".") && !strings.HasSuffix(slug, ".lock") {
		return nil
	}
	return diag.Errorf(diag.CodeInvalidValue, "%q cannot name a plan, its branch and its folder", textfile.Shorten(slug, longest)).
		WithRemedy(fmt.Sprintf("use up to %d letters, digits and hyphens, such as fix-login", longest))
}

// slugsIn returns the slugs of the plans in a folder, and "" for PLAN.md.
func slugsIn(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !textfile.Missing(err) {
		return nil, diag.Errorf(diag.CodeUnreadable, "cannot list the plans: %v", err).At(dir, 0).WithRemedy("check the folder's permissions")
	}
	slugs := []string{}
	for _, entry := range entries {
		rest, isNamed := strings.CutPrefix(entry.Name(), "PLAN-")
		if slug, isMarkdown := strings.CutSuffix(rest, ".md"); isNamed && isMarkdown && slug != "" {
			slugs = append(slugs, slug)
		} else if entry.Name() == "PLAN.md" {
			slugs = append(slugs, "")
		}
	}
	return slugs, nil
}

func readIfThere(path string) (data []byte, there bool, err error) {
	if data, _, err = textfile.Read(path, maxFileSize); textfile.Missing(err) {
		return nil, false, nil
	}
	return data, err == nil, err
}

// readMarker returns the slug that a checkout is bound to, and whether it has a marker.
func readMarker(tree string) (slug string, there bool, err error) {
	path := filepath.Join(tree, markerFile)
	data, there, err := readIfThere(path)
	if !there {
		return "", false, err
	}
	text, err := textfile.Decode(path, data)
	return strings.TrimSpace(text.Body), true, err
}

// write replaces a file at once, through a link if it is one, unless it holds data already.
func write(path string, data []byte) error {
	path = layout.RealPath(path)
	if old, there, _ := readIfThere(path); there && bytes.Equal(old, data) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return safefile.Failure(path, err)
	}
	return safefile.Replace(path, data, 0o666)
}

func remove(path string) error {
	if err := os.Remove(path); err != nil && !textfile.Missing(err) {
		return safefile.Failure(path, err)
	}
	return nil
}

// lockHarness keeps other writers out of a checkout's plans and progress.
func lockHarness(ctx context.Context, tree string) (unlock func(), err error) {
	dir := layout.RealPath(filepath.Join(tree, harness))
	return safefile.MakeAndLock(ctx, filepath.Join(dir, "PLAN.md"), "", patience)
}

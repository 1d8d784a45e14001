package doctor

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/normalize"
)

// brokenLinks reports the links to nowhere, which a load takes for absent files.
func brokenLinks(files []agentsmode.File) diag.List {
	var found diag.List
	for _, f := range files {
		target, err := os.Readlink(f.Path)
		if err != nil {
			continue
		}
		if _, err := os.Stat(f.Path); errors.Is(err, fs.ErrNotExist) {
			warning := diag.Warningf(diag.CodeUnreadable, "this link leads to %s, which does not exist", target)
			found = append(found, warning.At(f.Path, 0).WithRemedy("restore that file, or delete the link"))
		}
	}
	return found
}

// untidyFiles reports the files that normalizing would change. Missing defaults are no fault.
func untidyFiles(ctx context.Context, opts agentsmode.Options) diag.List {
	reports, err := normalize.Layers(ctx, normalize.FileOptions{Options: opts, Sparse: true})
	found := diag.From(err)
	for _, r := range reports {
		switch {
		case len(r.Diagnostics) > 0: // it says why the file is best left alone
			found = append(found, r.Diagnostics...)
		case r.Changed:
			note := diag.Notef(diag.CodeNotCanonical, "this file is not in canonical form")
			found = append(found, note.At(r.Path, 0).WithRemedy("run `agentsmode normalize --write --sparse`"))
		}
	}
	return found
}

package review

import (
	"path"
	"slices"

	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/internal/glob"
	"github.com/agentsmode/agents-mode/resolve"
)

// lockFiles are what package managers write, and people do not read.
var lockFiles = []string{
	".terraform.lock.hcl", "Cargo.lock", "Cartfile.resolved", "Chart.lock", "Gemfile.lock", "Gopkg.lock", "MODULE.bazel.lock",
	"Package.resolved", "Pipfile.lock", "Podfile.lock", "bun.lock", "cabal.project.freeze", "composer.lock", "conan.lock",
	"conda-lock.yml", "deno.lock", "flake.lock", "go.sum", "go.work.sum", "gradle.lockfile", "mix.lock", "npm-shrinkwrap.json",
	"package-lock.json", "packages.lock.json", "paket.lock", "pdm.lock", "pixi.lock", "pnpm-lock.yaml", "poetry.lock",
	"pubspec.lock", "renv.lock", "stack.yaml.lock", "uv.lock", "yarn.lock",
}

// omit is [change.Spec.Omit]. What a requirement's paths match is always shown.
func (r *review) omit(file string, marked change.Reason) change.Reason {
	switch {
	case marked != "":
	case slices.Contains(lockFiles, path.Base(file)):
		marked = change.LockFile
	case glob.Any(r.excluded, file) || glob.Any(r.terms.exclude, file):
		marked = change.Excluded
	}
	if marked != "" && r.requires(file) {
		return ""
	}
	return marked
}

func (r *review) requires(file string) bool {
	return len(resolve.RequiredLanes(r.cfg, []string{file})) > 0
}

// wouldShow reports whether a file that an earlier review left out, for a reason, would be shown now.
func (r *review) wouldShow(file string, reason change.Reason) bool {
	switch reason {
	case change.Attribute, change.Generated:
		return r.omit(file, reason) == ""
	case change.LockFile, change.Excluded:
		return r.omit(file, "") == ""
	default:
		return false // it is no text
	}
}

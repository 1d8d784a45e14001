package agentfile

import (
	"time"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/layout"
)

const lockPatience = 10 * time.Second

// follow returns where a path leads, and whether that is in dir.
func follow(dir, path string) (target string, inside bool) {
	target = layout.RealPath(path)
	return target, layout.Within(layout.RealPath(dir), target)
}

func leadsOut(path, target string) diag.Diagnostic {
	return diag.Errorf(diag.CodeUnwritable, "this project file leads out of the project, to %s", target).At(path, 0)
}

func unlistable(dir string) diag.Diagnostic {
	return diag.Errorf(diag.CodeUnreadable, "cannot list the folder").At(dir, 0).WithRemedy("check its permissions")
}

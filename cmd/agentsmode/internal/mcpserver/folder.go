package mcpserver

import (
	"context"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/internal/git"
)

// input is the arguments of any tool.
type input interface{ folder() string }

type inFolder struct {
	Folder string `json:"folder,omitempty" jsonschema:"the folder that you work in, such as a worktree, if that is not where the session started"`
}

func (in inFolder) folder() string { return strings.TrimSpace(in.Folder) }

// checkOwn refuses a project that is not in the session's repository or one of its worktrees.
// An agent that we start may write, and the host's sandbox does not hold it.
func (s Server) checkOwn(ctx context.Context, project string) error {
	session, _ := agentsmode.Locate(s.Options) // the config has loaded
	if project == session.Project {
		return nil
	}
	own, errOwn := git.Repo{Dir: session.Project, Env: s.Options.Env}.Locate(ctx, "")
	other, errOther := git.Repo{Dir: project, Env: s.Options.Env}.Locate(ctx, "")
	if errOwn != nil || errOther != nil || own.CommonDir != other.CommonDir {
		return fault.BadRequest("that folder is not of this session's repository", "use `agentsmode run` there, in a shell").At(project, 0)
	}
	return nil
}

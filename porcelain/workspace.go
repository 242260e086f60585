package porcelain

import (
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/cli"
)

// workspaceAction is a command that needs a repository.
type workspaceAction func(env *cli.Env, w *workspace.Workspace, args []string) error

func inWorkspace(action workspaceAction) cli.Action {
	return func(env *cli.Env, args []string) error {
		w, err := workspace.Open(env.Dir)
		if err != nil {
			return err
		}
		defer w.Close()
		return action(env, w, args)
	}
}

// inWorkspaceOrFolder is inWorkspace for a command that also works where agents have saved files in no repository.
func inWorkspaceOrFolder(action workspaceAction) cli.Action {
	return func(env *cli.Env, args []string) error {
		w, err := workspace.OpenHereOrOutside(env.Dir)
		if err == nil && w.IsOutside() {
			warnOfLostRepository(env)
		}
		if err != nil {
			return err
		}
		defer w.Close()
		return action(env, w, args)
	}
}

// firstOrEmpty returns the first word, or "".
func firstOrEmpty(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return args[0]
}

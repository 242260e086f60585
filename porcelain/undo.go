package porcelain

import (
	"github.com/spf13/pflag"

	"viberevert/plumbing/places"
	"viberevert/plumbing/restore"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/cli"
)

func undoCommand() cli.Command {
	return cli.Command{
		Name:    "undo",
		Group:   cli.Restore,
		Usage:   "[--force] [--keep-commits] [--json | --markdown]",
		Summary: "Take back the last rollback",
		Description: `It acts at once, and a second undo takes back the first. Work that you did since the
rollback is kept. Where it cannot be merged, the file is named, and your version is
in the new emergency checkpoint.`,
		Bind: func(flags *pflag.FlagSet) cli.Action {
			force := flags.Bool("force", false, "restore the emergency checkpoint whole, over later work and commits")
			keepCommits := flags.Bool("keep-commits", false, "restore files and index, and leave HEAD and the branches")
			var format receiptFormat
			format.bind(flags)
			return inWorkspaceOrFolder(func(env *cli.Env, w *workspace.Workspace, _ []string) error {
				return runUndo(env, w, *force, *keepCommits, format)
			})
		},
	}
}

func runUndo(env *cli.Env, w *workspace.Workspace, force, keepCommits bool, format receiptFormat) error {
	if err := format.validate(); err != nil {
		return err
	}
	stop := showProgress(env, w, "Undoing")
	receipt, err := places.Undo(w, func(in *workspace.Workspace) (*restore.Receipt, error) {
		return restore.Undo(in, force, keepCommits)
	})
	stop()
	if err != nil {
		return err
	}
	return format.write(env, receipt, "")
}

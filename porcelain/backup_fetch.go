package porcelain

import (
	"fmt"

	"github.com/spf13/pflag"

	"viberevert/plumbing/backup"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/render"
)

func backupFetchCommand() cli.Command {
	return cli.Command{
		Name:    "backup fetch",
		Group:   cli.Store,
		Usage:   "[REMOTE]",
		Summary: "Bring checkpoints and sessions back from a git remote",
		Description: `It changes no file and no branch, and replaces nothing that is here. Each checkpoint
is verified first. One that is unsafe is named and left out, and the exit status is 2.

` + remoteHelp,
		Examples: []string{"git viberevert backup fetch vault", "git viberevert rollback @last --apply"},
		Operand:  cli.RemoteOperand,
		MaxArgs:  1,
		Bind:     func(*pflag.FlagSet) cli.Action { return inWorkspace(runBackupFetch) },
	}
}

func runBackupFetch(env *cli.Env, w *workspace.Workspace, args []string) error {
	remote, err := backup.ChooseRemote(w, firstOrEmpty(args))
	if err != nil {
		return err
	}
	announce(env, "Fetching from", remote)
	fetched, err := backup.Fetch(w, remote)
	if err != nil {
		return err
	}
	fmt.Fprintf(env.Stdout, "Fetched %s from %s.\n", countTransferred(*fetched), render.Line(remote.String()))
	if fetched.Checkpoints > 0 {
		fmt.Fprintln(env.Stdout, "`git viberevert checkpoints` lists the checkpoints, "+
			"and `git viberevert rollback NAME --apply` restores one.")
	}
	if fetched.Sessions > 0 {
		fmt.Fprintln(env.Stdout, "`git viberevert sessions` lists the sessions, "+
			"and `git viberevert rollback SESSION@last --apply` restores where one left off.")
	}
	writeFailures(env.Stderr, "Not fetched", fetched.Failed)
	if len(fetched.Failed) > 0 {
		return cli.Exit(incompleteStatus)
	}
	return nil
}

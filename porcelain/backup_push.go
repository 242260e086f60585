package porcelain

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/spf13/pflag"

	"viberevert/plumbing/backup"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/render"
	"viberevert/rules/secrets"
)

// incompleteStatus is the exit status of a transfer that ran, but left something behind.
const incompleteStatus = 2

const remoteHelp = `REMOTE is a git remote, a URL or a path. Without it, git config ` + backup.RemoteKey + `
decides, or else backup.remote in .viberevert.yml.`

func backupPushCommand() cli.Command {
	return cli.Command{
		Name:    "backup push",
		Group:   cli.Store,
		Usage:   "[REMOTE] [--allow-possible]",
		Summary: "Copy checkpoints and sessions to a git remote",
		Description: `It first records the present work, in every working tree. A file that git ignores, or
once did, never leaves unless you have committed it, and neither does a copy of one.
Nor do tasks, prompts and command lines.

All that the remote lacks is scanned. A checkpoint that holds a secret stays local and
is named, the rest is pushed, and the exit status is 2. No push is forced.

` + remoteHelp,
		Examples: []string{"git viberevert backup push vault"},
		Operand:  cli.RemoteOperand,
		MaxArgs:  1,
		Bind: func(flags *pflag.FlagSet) cli.Action {
			allowPossible := flags.Bool("allow-possible", false,
				"also push what only may be a secret; certain ones still stay")
			return inWorkspace(func(env *cli.Env, w *workspace.Workspace, args []string) error {
				return runBackupPush(env, w, firstOrEmpty(args), *allowPossible)
			})
		},
	}
}

func runBackupPush(env *cli.Env, w *workspace.Workspace, name string, allowPossible bool) error {
	remote, err := backup.ChooseRemote(w, name)
	if err != nil {
		return err
	}
	announce(env, "Scanning, and pushing to", remote)
	pushed, err := backup.Push(w, remote, allowPossible)
	if err != nil {
		return err
	}
	fmt.Fprintf(env.Stdout, "Pushed %s to %s.\n", countTransferred(pushed.Transfer), render.Line(remote.String()))
	complete := len(pushed.Unsent)+len(pushed.Failed) == 0
	for i, present := range pushed.Present {
		where := "The present work"
		if i > 0 {
			where = "The work in " + render.Line(present.Root)
		}
		writePresent(env, where, present)
		complete = complete && len(present.Withheld) == 0
		isNamed := func(path string) bool { return slices.Contains(present.Withheld, path) }
		pushed.Withheld = slices.DeleteFunc(pushed.Withheld, isNamed)
	}
	if len(pushed.Withheld) > 0 {
		fmt.Fprintf(env.Stdout, "Earlier checkpoints left without these private files: %s\n", listAll(pushed.Withheld))
	}
	if len(pushed.LFSFiles) > 0 {
		fmt.Fprintf(env.Stdout, "Git LFS files are backed up as pointers: %s\n", listAll(pushed.LFSFiles))
		fmt.Fprintln(env.Stdout, "`git lfs push REMOTE REF` sends their content, which is not scanned.")
	}
	fmt.Fprintln(env.Stdout,
		"Never in a backup: tasks, prompts, command lines, stashes, and branches that no checkpoint stands on.")
	writeUnsent(env.Stderr, pushed.Unsent)
	writeFailures(env.Stderr, "Not pushed", pushed.Failed)
	if !complete {
		return cli.Exit(incompleteStatus)
	}
	return nil
}

func writePresent(env *cli.Env, where string, present *backup.Present) {
	if !present.Sent {
		fmt.Fprintf(env.Stderr, "%s is not in the backup. Here it is %s.\n", where, present.Target)
		return
	}
	fmt.Fprintf(env.Stdout, "%s is %s.\n", where, present.Target)
	byReason := map[snapshot.Reason][]string{}
	for _, omitted := range present.Omitted {
		byReason[omitted.Reason] = append(byReason[omitted.Reason], omitted.Path)
	}
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		switch paths := byReason[reason]; reason {
		case 0: // saved here, but only in the private store
			fmt.Fprintf(env.Stdout, "  Of ignored, large, nested, flagged and restricted files, that leaves out: %s\n",
				listAll(paths))
		case snapshot.Rebuildable:
			fmt.Fprintf(env.Stdout, "  In no checkpoint (%s): %s\n", reason, listSome(paths, 20))
		default:
			fmt.Fprintf(env.Stdout, "  In no checkpoint (%s): %s\n", reason, listAll(paths))
		}
	}
	if len(present.Withheld) > 0 {
		fmt.Fprintf(env.Stderr, "%s left without: %s\n", where, listAll(present.Withheld))
		fmt.Fprintln(env.Stderr,
			"Git ignores each of these, or once did, or it has the bytes of such a file. Commit one that may leave.")
	}
}

func listAll(paths []string) string { return secrets.Mask(listSome(paths, len(paths))) }

// announce tells a user at a terminal what is being waited for. A running counter would overwrite git's prompts.
func announce(env *cli.Env, activity string, remote backup.Remote) {
	if cli.IsTerminal(env.Stderr) {
		fmt.Fprintf(env.Stderr, "%s %s…\n", activity, render.Line(remote.String()))
	}
}

func countTransferred(transfer backup.Transfer) string {
	if transfer.Checkpoints+transfer.Sessions == 0 {
		return "nothing new"
	}
	return render.Count(transfer.Checkpoints, "checkpoint") + " and " + render.Count(transfer.Sessions, "session")
}

func writeFailures(out io.Writer, heading string, failures []backup.Failure) {
	for _, failure := range failures {
		fmt.Fprintln(out, render.Line(fmt.Sprintf("%s: %s: %v", heading, failure.Subject, failure.Err)))
	}
}

func writeUnsent(out io.Writer, unsent []backup.Unsent) {
	var all []backup.Leak
	for _, local := range unsent {
		fmt.Fprintf(out, "Stays local: %s\n", render.Line(local.Subject))
		for _, leak := range local.Leaks {
			fmt.Fprintf(out, "  %s\n", render.Line(describeLeak(leak)))
		}
		all = append(all, local.Leaks...)
	}
	if slices.ContainsFunc(all, func(leak backup.Leak) bool { return leak.Commit.IsZero() }) {
		fmt.Fprintln(out, "Remove the secret or have git ignore its file, and take a new checkpoint. "+
			"`git viberevert drop` removes an old one.")
	}
	if slices.ContainsFunc(all, func(leak backup.Leak) bool { return !leak.Commit.IsZero() }) {
		fmt.Fprintln(out, "A checkpoint takes its branch's commits along. "+
			"If they may leave, push the branch there yourself; if the remote has them, `git fetch` from it.")
	}
	if slices.ContainsFunc(all, func(leak backup.Leak) bool { return !leak.Certain }) {
		fmt.Fprintln(out, "If what is marked as possible is no secret, give --allow-possible.")
	}
}

func describeLeak(leak backup.Leak) string {
	place := cmp.Or(leak.Path, "the commit message")
	if leak.Path != "" && leak.Line > 0 {
		place += fmt.Sprint(":", leak.Line)
	}
	if !leak.Commit.IsZero() {
		place += " in commit " + leak.Commit.Short()
	}
	if !leak.Certain {
		return place + ": " + leak.What + " (possible)"
	}
	return place + ": " + leak.What
}

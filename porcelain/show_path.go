package porcelain

import (
	"cmp"
	"fmt"
	"io"
	"path"
	"strings"

	"viberevert/git/odb"
	"viberevert/plumbing/changes"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/target"
	"viberevert/plumbing/timeline"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/render"
)

// showPath prints a file, or lists a folder, as it was at a target.
func showPath(env *cli.Env, w *workspace.Workspace, of target.Target, given string) error {
	repo := *w.Repo
	if first, _, _ := strings.Cut(given, "/"); first != "." && first != ".." {
		repo.Prefix = ""
	}
	name, pathErr := pathFromTop(&repo, cmp.Or(given, "."))
	moment, err := of.Moment(w)
	if err := cmp.Or(pathErr, err); err != nil {
		return err
	}
	objects := w.Reader()
	view := objects.View(moment.Files)
	entry, err := view.At(name)
	node := entry.Node
	if isOutsideSparseCheckout := node.Kind == snapshot.Absent && node.Mode.IsFile(); isOutsideSparseCheckout {
		node.Kind, node.Content = snapshot.File, node.Blob
	}
	switch {
	case err != nil:
		return err
	case node.Kind == snapshot.NotStored:
		return fmt.Errorf("%s does not hold %s, which was %s", target.Short(moment.ID), name, node.Reason)
	case node.Kind == snapshot.Absent:
		return fmt.Errorf("%s has no %s; %s", target.Short(moment.ID), name, whereElse(w, view, name))
	case node.Kind == snapshot.Folder:
		return listFolder(env, w, view, name)
	case cli.IsTerminal(env.Stdout):
		return showOnTerminal(env, w, name, node)
	}
	return objects.CopyContent(env.Stdout, node)
}

// whereElse advises on a path that a checkpoint lacks: how to spell it, or which checkpoint has it.
func whereElse(w *workspace.Workspace, view *snapshot.View, name string) string {
	if here, _ := view.At(path.Join(w.Repo.Prefix, name)); here.Kind != snapshot.Absent {
		return "a path counts from the top unless it begins with ./, as in ./" + name
	}
	for version, err := range timeline.Versions(w, name) {
		if err == nil {
			found := render.ShellWord(target.Short(version.Checkpoint.ID) + ":" + name)
			return fmt.Sprintf("`%s show %s` gives the latest version", cli.Invocation, found)
		}
	}
	return "no other checkpoint of this working tree has it either"
}

func listFolder(env *cli.Env, w *workspace.Workspace, view *snapshot.View, name string) error {
	entries, err := view.List(name)
	if err != nil {
		return err
	}
	return page(env, w.Repo, func(out io.Writer) error {
		for _, entry := range entries {
			suffix := map[snapshot.Kind]string{snapshot.Folder: "/", snapshot.NotStored: " (not saved)"}[entry.Kind]
			fmt.Fprintln(out, render.Line(entry.Name)+suffix)
		}
		return nil
	})
}

// showOnTerminal keeps secrets off a screen that others may see, and escape sequences from acting on it.
func showOnTerminal(env *cli.Env, w *workspace.Workspace, name string, node snapshot.Node) error {
	const exactHint = "a pipe or a redirection gets the exact bytes"
	if node.Chunked {
		return fmt.Errorf("%s is too large for a terminal; %s", name, exactHint)
	}
	content, err := w.Reader().ReadContent(node)
	if err != nil {
		return err
	}
	if odb.IsBinary(content) {
		return fmt.Errorf("%s is binary; %s", name, exactHint)
	}
	text := changes.NewEnvSecrets(w.Repo.Root).Conceal(name, node.Class == snapshot.Ignored, content)
	err = page(env, w.Repo, func(out io.Writer) error {
		for line := range strings.Lines(text) {
			fmt.Fprintln(out, render.Code(strings.TrimRight(line, "\r\n")))
		}
		return nil
	})
	if text != string(content) {
		fmt.Fprintf(env.Stderr, "Secrets are hidden; %s.\n", exactHint)
	}
	return err
}

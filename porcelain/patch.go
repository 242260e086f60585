package porcelain

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"viberevert/plumbing/changes"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/timeline"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/render/diffview"
)

// maxNamedFiles bounds a list of files that a patch leaves out.
const maxNamedFiles = 20

// patchOptions say how diff, show and log print changes.
type patchOptions struct {
	stat, nameStatus, nameOnly bool
	ignoreSpace, words         bool
	color                      colorChoice
}

func (o *patchOptions) bind(flags *pflag.FlagSet) {
	flags.BoolVar(&o.stat, "stat", false, "count the changed lines of each file")
	flags.BoolVar(&o.nameStatus, "name-status", false, "list the files, each with a letter")
	flags.BoolVar(&o.nameOnly, "name-only", false, "list the files")
	flags.BoolVarP(&o.ignoreSpace, "ignore-all-space", "w", false, "ignore blanks when comparing lines")
	flags.BoolVar(&o.words, "word-diff", false, "mark the changed words, not whole lines")
	o.color.bind(flags)
}

func (o patchOptions) listsFiles() bool { return o.stat || o.nameStatus || o.nameOnly }

func (o patchOptions) validate() error {
	chosen := slices.DeleteFunc([]bool{o.stat, o.nameStatus, o.nameOnly, o.words}, func(isSet bool) bool {
		return !isSet
	})
	if len(chosen) > 1 {
		return cli.Usagef("give only one of --stat, --name-status, --name-only and --word-diff")
	}
	return nil
}

// patchPrinter prints any number of changes in one style.
type patchPrinter struct {
	patchOptions
	palette diffview.Palette
	escape  bool
	env     *changes.EnvSecrets
}

func (o patchOptions) printer(env *cli.Env, w *workspace.Workspace) (patchPrinter, error) {
	palette, err := diffPalette(env, w.Repo, o.color)
	escape := cli.IsTerminal(env.Stdout) || bool(palette.IsColored())
	return patchPrinter{o, palette, escape, changes.NewEnvSecrets(w.Repo.Root)}, err
}

// heldBack is what a patch leaves out, in sentences.
type heldBack struct {
	keys  []string // of ignored files of settings
	other []string
}

func (h heldBack) write(out io.Writer) { writeLines(out, slices.Concat(h.keys, h.other)) }

func writeLines(out io.Writer, lines []string) {
	for _, line := range lines {
		fmt.Fprintln(out, line)
	}
}

func (h *heldBack) note(heading string, paths []string) {
	if len(paths) > 0 {
		h.other = append(h.other, heading+": "+listSome(paths, maxNamedFiles))
	}
}

func (p patchPrinter) write(out io.Writer, objects snapshot.Objects, list []snapshot.Change) (heldBack, error) {
	set, err := changes.Of(objects, list)
	if err != nil {
		return heldBack{}, err
	}
	held, err := p.writeSet(out, set)
	held.note("Also changed, in a way that git does not record", changes.UnseenByGit(list))
	return held, err
}

// writePieces prints the changes in each place, each with what it holds back.
func (p patchPrinter) writePieces(out io.Writer, pieces []timeline.Piece) error {
	for _, piece := range pieces {
		held, err := p.write(out, piece.Objects, piece.Changes)
		if held.write(out); err != nil {
			return err
		}
	}
	return nil
}

func (p patchPrinter) writeSet(out io.Writer, set *changes.Set) (held heldBack, err error) {
	isIgnored := func(file changes.File) bool { return file.Ignored || file.Unignored }
	var ignored []string
	for _, file := range set.Files {
		if !isIgnored(file) {
			continue
		}
		ignored = append(ignored, file.Path)
		if keys := set.ChangedKeys(file); len(keys) > 0 {
			held.keys = append(held.keys, describeKeys(file.Path, keys))
		}
	}
	set.Files, set.IgnoreSpace = slices.DeleteFunc(set.Files, isIgnored), p.ignoreSpace
	view := &diffview.View{Set: set, Palette: p.palette, Escape: p.escape, Words: p.words, Env: p.env}
	switch {
	case p.stat:
		err = view.Stat(out)
	case p.nameStatus:
		err = view.NameStatus(out)
	case p.nameOnly:
		view.NameOnly(out)
	default:
		err = view.Patch(out)
	}
	held.note("Also changed, but ignored and so not shown", ignored)
	held.note("Secrets are hidden in", view.Masked)
	return held, err
}

func describeKeys(path string, keys []changes.KeyChange) string {
	const maxKeys = 100
	var parts []string
	for _, kind := range []struct {
		status changes.Status
		word   string
	}{{changes.Added, "added"}, {changes.Modified, "changed"}, {changes.Deleted, "removed"}} {
		var names []string
		for _, key := range keys {
			if key.Status == kind.status {
				names = append(names, key.Key)
			}
		}
		if len(names) > 0 {
			parts = append(parts, kind.word+" "+listSome(names, maxKeys))
		}
	}
	return fmt.Sprintf("Keys in %s: %s", listSome([]string{path}, 1), strings.Join(parts, "; "))
}

// showDiff prints changes through the pager, and says on stderr what it held back.
// Where files were asked for by name, their keys are the answer, and go with the patch.
func showDiff(
	env *cli.Env, w *workspace.Workspace, objects snapshot.Objects, list []snapshot.Change, options diffOptions,
) error {
	printer, err := options.printer(env, w)
	if err != nil {
		return err
	}
	var held heldBack
	err = page(env, w.Repo, func(out io.Writer) (err error) {
		held, err = printer.write(out, objects, list)
		if len(options.paths) > 0 && !options.listsFiles() {
			writeLines(out, held.keys)
			held.keys = nil
		}
		return err
	})
	held.write(env.Stderr)
	return err
}

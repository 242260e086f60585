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

// omissions is what a patch leaves out, in sentences.
type omissions struct {
	keys  []string // the changed keys of ignored files such as .env
	other []string
}

func (h omissions) write(out io.Writer) { writeLines(out, slices.Concat(h.keys, h.other)) }

func writeLines(out io.Writer, lines []string) {
	for _, line := range lines {
		fmt.Fprintln(out, line)
	}
}

func (h *omissions) note(heading string, paths []string) {
	if len(paths) > 0 {
		h.other = append(h.other, heading+": "+listSome(paths, maxNamedFiles))
	}
}

func (p patchPrinter) write(out io.Writer, objects snapshot.Objects, list []snapshot.Change) (omissions, error) {
	set, err := changes.Of(objects, list)
	if err != nil {
		return omissions{}, err
	}
	omitted, err := p.writeSet(out, set)
	omitted.note("Also changed, in a way that git does not record", changes.UnseenByGit(list))
	return omitted, err
}

// writePieces prints the changes of each working tree, each followed by what its patch leaves out.
func (p patchPrinter) writePieces(out io.Writer, pieces []timeline.Piece) error {
	for _, piece := range pieces {
		omitted, err := p.write(out, piece.Objects, piece.Changes)
		omitted.write(out)
		if err != nil {
			return err
		}
	}
	return nil
}

func (p patchPrinter) writeSet(out io.Writer, set *changes.Set) (omitted omissions, err error) {
	isIgnored := func(file changes.File) bool { return file.Ignored || file.Unignored }
	var ignored []string
	for _, file := range set.Files {
		if !isIgnored(file) {
			continue
		}
		ignored = append(ignored, file.Path)
		if keys := set.ChangedKeys(file); len(keys) > 0 {
			omitted.keys = append(omitted.keys, describeKeys(file.Path, keys))
		}
	}
	set.Files = slices.DeleteFunc(set.Files, isIgnored)
	set.IgnoreSpace = p.ignoreSpace
	view := &diffview.View{Set: set, Palette: p.palette, Escape: p.escape, Words: p.words, Env: p.env}
	switch {
	case p.stat:
		err = view.Stat(out)
	case p.nameStatus:
		view.NameStatus(out)
	case p.nameOnly:
		view.NameOnly(out)
	default:
		err = view.Patch(out)
	}
	omitted.note("Also changed, but ignored and so not shown", ignored)
	omitted.note("Secrets are hidden in", view.Masked)
	return omitted, err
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

// showDiff prints changes through the pager, and says on stderr what it left out. If files were asked for by
// name, their changed keys are what the user wants, and go with the patch.
func showDiff(
	env *cli.Env, w *workspace.Workspace, objects snapshot.Objects, list []snapshot.Change, options diffOptions,
) error {
	printer, err := options.printer(env, w)
	if err != nil {
		return err
	}
	var omitted omissions
	err = page(env, w.Repo, func(out io.Writer) (err error) {
		omitted, err = printer.write(out, objects, list)
		if len(options.paths) > 0 && !options.listsFiles() {
			writeLines(out, omitted.keys)
			omitted.keys = nil
		}
		return err
	})
	omitted.write(env.Stderr)
	return err
}

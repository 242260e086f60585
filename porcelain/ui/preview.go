package ui

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"viberevert/plumbing/restore"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/render"
	"viberevert/porcelain/render/receiptview"
)

// preview is what an action would do.
type preview struct {
	action
	receipt *restore.Receipt
	lines   []line
	// digest differs between two previews if their applies would.
	digest string
}

// readPreview runs in the background.
func (m *model) readPreview(a action) (p preview) {
	p.action = a
	var files []*file
	var digest, receiptText strings.Builder
	options := a.options
	if options.Unsure == restore.Undecided {
		options.Unsure = restore.KeepUnsure
	}
	options.Review = func(objects snapshot.Objects, edits []snapshot.Change) error {
		for _, edit := range edits {
			fmt.Fprintln(&digest, edit.Path, edit.From.Content, edit.To.Content)
		}
		edited, err := filesOf(objects, edits, false)
		readPatches(edited, m.diffView())
		files = append(files, edited...)
		return err
	}
	w, err := workspace.OpenHereOrOutside(m.dir)
	if err == nil {
		defer w.Close()
		p.receipt, err = a.preview(w, options)
	}
	if err != nil {
		return preview{action: a, lines: prose(render.Red, err.Error())}
	}
	receiptview.Terminal(&receiptText, p.receipt, "", true)
	p.digest = receiptText.String() + digest.String()
	for text := range strings.Lines(receiptText.String()) {
		words := strings.TrimLeft(text, " ")
		p.lines = append(p.lines, line{gutter: text[:len(text)-len(words)], text: strings.TrimSuffix(words, "\n")})
	}
	if p.canApply() {
		p.lines = slices.Concat(p.lines, prose(render.Faint, "y runs: "+p.commandLine()), patchLines(files), a.staged)
	}
	return p
}

func (p preview) canApply() bool {
	if p.receipt == nil || p.receipt.WouldRefuse(false) {
		return false
	}
	return p.receipt.HasChanges()
}

// arguments returns the command's arguments, with a flag for each choice of the preview, so that the command
// asks nothing.
func (p preview) arguments() []string {
	args := slices.Clone(p.command)
	if p.options.Unsure == restore.TakeUnsure {
		args = append(args, "--unsure=take")
	} else if len(p.receipt.Unsure) > 0 {
		args = append(args, "--unsure=keep")
	}
	if p.options.KeepCommits {
		args = append(args, "--keep-commits")
	}
	if p.options.Merge {
		args = append(args, "--merge")
	}
	if len(p.paths) > 0 {
		args = append(append(args, "--"), p.paths...)
	}
	return args
}

func (p preview) commandLine() string {
	return shownPath(cli.Invocation + " " + render.ShellLine(p.arguments()))
}

// choices are the keys that apply the preview, or lead to another.
func (p preview) choices() (keys []binding) {
	if p.receipt == nil {
		return nil
	}
	if p.canApply() {
		keys = append(keys, binding{[]string{"y"}, "y", "apply", func(m *model) tea.Cmd { return m.confirm(p) }})
	}
	offer := func(key, help string, change func(*restore.Options)) {
		other := p.action
		change(&other.options)
		keys = append(keys, binding{[]string{key}, key, help, func(m *model) tea.Cmd { return m.startPreview(other) }})
	}
	if p.options.Unsure == restore.TakeUnsure {
		offer("t", "keep the unsure", func(o *restore.Options) { o.Unsure = restore.Undecided })
	} else if len(p.receipt.Unsure) > 0 {
		offer("t", "take the unsure too", func(o *restore.Options) { o.Unsure = restore.TakeUnsure })
	}
	if p.options.KeepCommits {
		offer("c", "take commits back too", func(o *restore.Options) { o.KeepCommits = false })
	} else if len(p.receipt.Moves) > 0 || p.failsBy(restore.HeadMismatch) {
		offer("c", "leave history alone", func(o *restore.Options) { o.KeepCommits = true })
	}
	if p.options.Merge {
		offer("m", "no markers", func(o *restore.Options) { o.Merge = false })
	} else if p.command[0] == "rollback" && p.failsBy(restore.Conflict) {
		offer("m", "leave conflict markers", func(o *restore.Options) { o.Merge = true })
	}
	return keys
}

func (p preview) failsBy(code restore.ErrorCode) bool {
	return slices.ContainsFunc(p.receipt.Failures, func(failure restore.Refusal) bool { return failure.Code == code })
}

// withPreview works out a preview in the background. Meanwhile it shows a dialog that has no key to apply.
// Afterwards it calls then, unless the user has closed that dialog.
func (m *model) withPreview(a action, meanwhile []line, then func(preview) tea.Cmd) tea.Cmd {
	waiting := &dialog{title: a.title}
	waiting.show(meanwhile)
	m.dialog = waiting
	return func() tea.Msg {
		read := m.readPreview(a)
		return result(func() tea.Cmd {
			if m.dialog != waiting {
				return nil
			}
			return then(read)
		})
	}
}

func (m *model) startPreview(a action) tea.Cmd {
	return m.withPreview(a, prose(render.Faint, "Working out the preview…"), m.showPreview)
}

func (m *model) showPreview(p preview) tea.Cmd {
	m.dialog = &dialog{title: p.title, choices: p.choices()}
	m.dialog.show(p.lines)
	return nil
}

// confirm applies a preview, unless an agent or the user has changed what it would do while it was on the screen.
func (m *model) confirm(seen preview) tea.Cmd {
	return m.withPreview(seen.action, seen.lines, func(now preview) tea.Cmd {
		if now.digest == seen.digest {
			return m.apply(now)
		}
		const warning = "Nothing was applied: things have changed since that preview. This is the new one."
		now.lines = slices.Concat(prose(render.Bold+render.Yellow, warning), []line{{}}, now.lines)
		return m.showPreview(now)
	})
}

// Package hunkpick asks which hunks of a planned rollback to take back, with the keys of `git restore -p`.
package hunkpick

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"viberevert/git/odb"
	"viberevert/plumbing/changes"
	"viberevert/plumbing/restore"
	"viberevert/plumbing/snapshot"
	"viberevert/porcelain/render"
	"viberevert/porcelain/render/diffview"
)

const contextLines = 3

const help = `y - take back this hunk
n - keep this hunk
q - keep this hunk and all that remain
a - take back this hunk and the rest of the file
d - keep this hunk and the rest of the file
s - split this hunk into smaller ones
`

// Picker holds one dialogue and its outcome.
type Picker struct {
	In   *bufio.Reader
	Out  io.Writer
	View diffview.View

	// Chosen has each path of which something is taken back. Partial has those of which some hunks stay.
	Chosen  map[string]bool
	Partial map[string]restore.Partial

	quit bool
}

// Review asks about each file of a plan. The end of the input keeps all that remains.
func (p *Picker) Review(objects snapshot.Objects, edits []snapshot.Change) error {
	p.Chosen, p.Partial = map[string]bool{}, map[string]restore.Partial{}
	// The user is shown what has happened, which is the plan reversed.
	var happened []snapshot.Change
	byPath := map[string]snapshot.Change{}
	for _, edit := range edits {
		change := edit.Reversed()
		byPath[edit.Path] = change
		happened = append(happened, change)
	}
	set, err := changes.Of(objects, happened)
	for i := 0; err == nil && i < len(set.Files) && !p.quit; i++ {
		err = p.reviewFile(objects, set.Files[i], byPath[set.Files[i].Path])
	}
	return err
}

func (p *Picker) reviewFile(objects snapshot.Objects, file changes.File, change snapshot.Change) error {
	var text changes.Text
	if mayShow := file.Withheld == "" && !file.Ignored && file.Status != changes.Renamed; mayShow {
		before, beforeErr := contentOf(objects, change.From)
		after, afterErr := contentOf(objects, change.To)
		if err := cmp.Or(beforeErr, afterErr); err != nil {
			return err
		}
		text.Before, text.After = before, after
		text.Binary = odb.IsBinary(text.Before) || odb.IsBinary(text.After)
	}
	lineDiff, err := text.LineDiff()
	if err != nil {
		return err
	}
	fmt.Fprintln(p.Out)
	mask := func(hunk string) string { return diffview.MaskHunks(file.Path, text, hunk) }
	if len(lineDiff.Edits) > 0 {
		fmt.Fprintln(p.Out, render.Line(file.Path))
	}
	if len(lineDiff.Edits) == 0 || file.Status != changes.Modified {
		for _, hunk := range lineDiff.Group(contextLines) {
			p.View.Hunks(p.Out, mask(lineDiff.Hunk(hunk, contextLines)))
		}
		p.reviewWhole(file)
		return nil
	}
	taken := p.reviewHunks(lineDiff, mask)
	p.Chosen[file.Path] = len(taken) > 0
	if len(taken) > 0 && len(taken) < len(lineDiff.Edits) {
		p.Partial[file.Path] = restore.Partial{Of: change.To.Content, Text: lineDiff.Without(taken)}
	}
	return nil
}

// contentOf is empty for all but a file.
func contentOf(objects snapshot.Objects, node snapshot.Node) ([]byte, error) {
	if node.Kind != snapshot.File {
		return nil, nil
	}
	return objects.ReadContent(node)
}

// reviewWhole asks once about a change that has no hunks to choose among.
func (p *Picker) reviewWhole(file changes.File) {
	what := map[changes.Status]string{
		changes.Added: "the addition of ", changes.Deleted: "the deletion of ", changes.Modified: "the change to ",
		changes.TypeChanged: "the change of type of ", changes.Renamed: "the rename of " + file.PreviousPath + " to ",
	}[file.Status]
	if answer := p.ask("Take back "+render.Line(what+file.Path), "ynqad"); answer == 'y' || answer == 'a' {
		p.Chosen[file.Path], p.Chosen[file.PreviousPath] = true, true
	}
}

func (p *Picker) reviewHunks(lineDiff changes.LineDiff, mask func(string) string) (taken []changes.Edit) {
	hunks := lineDiff.Group(contextLines)
	for i := 0; i < len(hunks); {
		p.View.Hunks(p.Out, mask(lineDiff.Hunk(hunks[i], contextLines)))
		keys := "ynqad"
		if len(hunks[i]) > 1 {
			keys += "s"
		}
		switch p.ask(fmt.Sprintf("(%d/%d) Take back this hunk", i+1, len(hunks)), keys) {
		case 'y':
			taken = append(taken, hunks[i]...)
			i++
		case 'n':
			i++
		case 's':
			hunks = slices.Replace(hunks, i, i+1, slices.Collect(slices.Chunk(hunks[i], 1))...)
		case 'a':
			return append(taken, slices.Concat(hunks[i:]...)...)
		default:
			return taken
		}
	}
	return taken
}

func (p *Picker) ask(question, keys string) byte {
	for {
		fmt.Fprintf(p.Out, "%s [%s,?]? ", question, strings.Join(strings.Split(keys, ""), ","))
		line, err := p.In.ReadString('\n')
		if line = strings.ToLower(strings.TrimSpace(line)); line == "" && err != nil {
			fmt.Fprintln(p.Out)
			line = "q"
		}
		if line != "" && strings.Contains(keys, line[:1]) {
			p.quit = line[0] == 'q'
			return line[0]
		}
		fmt.Fprint(p.Out, help)
	}
}

package ui

import (
	"fmt"
	"strconv"
	"strings"

	"viberevert/plumbing/changes"
	"viberevert/plumbing/snapshot"
	"viberevert/porcelain/render"
	"viberevert/porcelain/render/diffview"
	"viberevert/rules/pack"
	"viberevert/rules/secrets"
)

const (
	// Past these, a file's patch is read only when the file is selected.
	maxPatchFiles = 100
	maxPatchLines = 10_000

	maxFileBytes = 4 << 20
)

// file is a changed file.
type file struct {
	changes.File
	set      *changes.Set
	name     string // its path, safe to show
	isUnsure bool
	risk     pack.Level
	patch    *patch // nil until it is read
}

type patch struct {
	lines          []line
	added, removed int
}

func filesOf(objects snapshot.Objects, list []snapshot.Change, isUnsure bool) (files []*file, err error) {
	set, err := changes.Of(objects, list)
	if err != nil {
		return nil, err
	}
	for _, changed := range set.Files {
		files = append(files, &file{File: changed, set: set, isUnsure: isUnsure})
	}
	return files, nil
}

func shownPath(path string) string { return render.Line(secrets.Mask(path)) }

func (f *file) shownName() string {
	if f.name == "" {
		f.name = shownPath(f.Path)
	}
	return f.name
}

// readPatches reads the first files, as many as one would scroll through.
func readPatches(files []*file, view diffview.View) {
	lines := 0
	for _, f := range files[:min(len(files), maxPatchFiles)] {
		f.patch = f.readPatch(view)
		if lines += len(f.patch.lines); lines > maxPatchLines {
			return
		}
	}
}

func patchLines(files []*file) (lines []line) {
	for i, f := range files {
		if f.patch == nil || i == maxPatchFiles {
			more := fmt.Sprintf("… and %s, too many to show at once.", render.Count(len(files)-i, "more file"))
			return append(lines, line{}, line{text: more, color: render.Faint})
		}
		lines = append(lines, f.lines()...)
	}
	return lines
}

// remark is a patch that holds only a note on why no lines are shown.
func remark(text string) *patch { return &patch{lines: prose(render.Faint, render.Line(text))} }

func (f *file) readPatch(view diffview.View) *patch {
	switch {
	case f.Ignored || f.Unignored:
		return f.changedKeys(view.Palette)
	case f.Withheld != "":
		return remark("Not shown: " + f.Withheld)
	case f.set.Exceeds(f.From, maxFileBytes) || f.set.Exceeds(f.To, maxFileBytes):
		return remark(fmt.Sprintf("Over %d MB, so only `git viberevert diff` prints it.", maxFileBytes>>20))
	}
	view.Set = f.set
	hunks, isBinary, err := view.MaskedHunks(f.File)
	switch {
	case err != nil:
		return remark("Damaged: " + err.Error())
	case isBinary:
		return remark("A binary file.")
	}
	return numbered(hunks, view.Palette)
}

// changedKeys stands in for the patch of an ignored file, whose content is never shown.
func (f *file) changedKeys(palette diffview.Palette) *patch {
	p := remark("Git ignores this file, so its content is not shown.")
	for _, key := range f.set.ChangedKeys(f.File) {
		text := statusWord(key.Status) + " " + safeLine(key.Key)
		p.lines = append(p.lines, line{gutter: "  ", text: text, color: statusColor(key.Status, palette)})
	}
	return p
}

// numbered turns hunks into lines, each with its number in the new file.
func numbered(hunks string, palette diffview.Palette) *patch {
	p := &patch{}
	number, digits := 0, 3
	for text := range strings.Lines(withoutUniformCR(hunks)) {
		sign, code := text[:1], strings.TrimSuffix(text[1:], "\n")
		shown, color := "", ""
		switch sign {
		case "@":
			span := changes.ParseHunkHeader(text)
			number = span.NewStart + 1
			digits = max(digits, len(strconv.Itoa(span.NewEnd+1)))
			p.lines = append(p.lines, line{text: safeLine(sign + code), color: palette.Fragment, kind: codeLine})
			continue
		case "\\":
			color = render.Faint
		case "-":
			color = palette.Old
			p.removed++
		case "+":
			color = palette.New
			p.added++
			fallthrough
		default:
			shown = strconv.Itoa(number)
			number++
		}
		gutter := paint(render.Faint, fmt.Sprintf("%*s ", digits, shown)) + paint(color, sign)
		p.lines = append(p.lines, line{gutter: gutter, text: safeLine(code), color: color, kind: codeLine})
	}
	return p
}

// withoutUniformCR hides carriage returns where all lines have one. Otherwise they may be the change.
func withoutUniformCR(hunks string) string {
	for text := range strings.Lines(hunks) {
		if isCode := text[0] != '@' && text[0] != '\\'; isCode && !strings.HasSuffix(text, "\r\n") {
			return hunks
		}
	}
	return strings.ReplaceAll(hunks, "\r\n", "\n")
}

// lines is an empty line, the file's name, and its patch.
func (f *file) lines() []line {
	var facts []string
	switch {
	case f.Status == changes.Renamed:
		facts = append(facts, "renamed from "+shownPath(f.PreviousPath))
	case f.Status != changes.Modified:
		facts = append(facts, statusWord(f.Status))
	}
	if hasBoth := f.From.Mode != 0 && f.To.Mode != 0; hasBoth && f.From.Mode != f.To.Mode {
		facts = append(facts, fmt.Sprintf("mode %o to %o", f.From.Mode, f.To.Mode))
	}
	if f.isUnsure {
		facts = append(facts, "unsure whose")
	}
	title := f.shownName()
	if len(facts) > 0 {
		title += " (" + strings.Join(facts, ", ") + ")"
	}
	lines := []line{{}, {gutter: paint(render.Faint, "── "), text: title, color: render.Bold, kind: fileLine}}
	if f.patch == nil {
		return lines
	}
	return append(lines, f.patch.lines...)
}

func statusWord(status changes.Status) string {
	switch status {
	case changes.Added:
		return "added"
	case changes.Deleted:
		return "deleted"
	}
	return "changed"
}

func statusColor(status changes.Status, palette diffview.Palette) string {
	switch status {
	case changes.Added:
		return palette.New
	case changes.Deleted:
		return palette.Old
	}
	return render.Yellow
}

func (f *file) draw(cells int) string {
	badges := riskBadge(f.risk)
	if f.isUnsure {
		badges = paint(render.Yellow, "?")
	}
	if f.Ignored {
		badges = joined(badges, paint(render.Faint, "ignored"))
	} else if f.patch != nil {
		badges = joined(badges, lineCounts(f.patch.added, f.patch.removed))
	}
	color := statusColor(f.Status, diffview.Palette{Old: render.Red, New: render.Green})
	room := cells - len("M  ") - width(badges)
	return spread(paint(color, string(f.Status))+" "+keepEnd(f.shownName(), room), badges, cells)
}

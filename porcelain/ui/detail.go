package ui

import (
	"slices"
	"strings"

	"viberevert/plumbing/changes"
	"viberevert/plumbing/target"
	"viberevert/plumbing/timeline"
	"viberevert/porcelain/render"
	"viberevert/porcelain/render/diffview"
	"viberevert/porcelain/render/logview"
	"viberevert/porcelain/render/reportview"
	"viberevert/rules/report"
)

// maxPromptLines keeps a long prompt from pushing a step's changes off the screen. Its turn has all of it.
const maxPromptLines = 3

const maxFindingFiles = 3

// detail is what the selected row changed.
type detail struct {
	key      string
	from     *recording
	summary  []line
	findings []report.Finding
	files    []*file
}

func (r *recording) readDetail(subject row, view diffview.View) *detail {
	e := r.entryOf(subject)
	d := &detail{key: subject.key, from: r}
	notes := logview.Caveats(e)
	add := func(piece timeline.Piece, isUnsure bool, err error) {
		var files []*file
		if err == nil {
			files, err = filesOf(piece.Objects, piece.Changes, isUnsure)
		}
		if d.files = append(d.files, files...); err != nil && e.Damage == "" {
			notes = append(notes, "Damaged: "+err.Error())
		}
		if unseen := changes.UnseenByGit(piece.Changes); len(unseen) > 0 {
			paths := shownPath(strings.Join(unseen, ", "))
			notes = append(notes, "Also changed, in a way that git does not record: "+paths)
		}
	}
	if subject.Kind == timeline.CommitEntry {
		committed, err := r.history.Committed(e)
		add(timeline.Piece{Objects: r.history.Objects(), Changes: committed}, false, err)
	}
	for _, piece := range r.history.Pieces(e) {
		add(piece, false, nil)
	}
	add(timeline.Piece{Objects: r.history.Objects(), Changes: r.history.UnsureChanges(e)}, true, nil)
	readPatches(d.files, view)
	if e.Work != nil {
		d.findings = e.Findings
		d.markRisks(e.Files)
	}
	if subject.isAgentWork() || len(d.files) > 0 {
		d.summary = append(d.summary, line{}, tally(e, len(d.files)))
	}
	for _, note := range notes {
		d.summary = append(d.summary, prose(render.Yellow, render.Line(note))...)
	}
	return d
}

func (d *detail) markRisks(judged []report.ChangedFile) {
	byPath := map[string]report.ChangedFile{}
	for _, f := range judged {
		byPath[f.Path] = f
	}
	for _, f := range d.files {
		if judged := byPath[f.Path]; len(judged.RiskTags) > 0 {
			f.risk = judged.RiskLevel
		}
	}
}

func tally(e *timeline.Entry, files int) line {
	if files == 0 {
		return line{text: "No file changed.", color: render.Faint}
	}
	text := render.Count(files, "file")
	if e.Work != nil {
		text = joined(text, lineCounts(e.Added, e.Removed))
	}
	if e.TakenBack {
		text += paint(render.Cyan, " ↶ taken back")
	}
	return line{text: text}
}

// heading says what a row is. It needs nothing but the row, so it shows at once.
func heading(r row) []line {
	facts := []string{r.At.Local().Format(logview.MinuteLayout), render.Fit(r.Agent, maxAgentWidth)}
	if r.isAgentWork() {
		facts = append([]string{target.Short(r.Target)}, facts...)
	}
	lines := []line{{text: strings.TrimSpace(strings.Join(facts, "  ")), color: render.Faint}}
	if !r.isAgentWork() {
		return append(lines, explanation(r)...)
	}
	prompt := quoted("> ", render.Bold, promptOrNone(r.Prompt))
	if r.Kind != timeline.StepEntry {
		return append(lines, prompt...)
	}
	if r.Prompt == "" {
		prompt = nil
	} else if len(prompt) > maxPromptLines && r.Turn > 0 {
		prompt = append(prompt[:maxPromptLines], quoted("> ", render.Faint, "… (the turn has the rest)")...)
	}
	return slices.Concat(lines, prompt, quoted("$ ", render.Cyan, logview.Call(&r.Entry)))
}

func explanation(r row) []line {
	_, _, text := logview.Describe(&r.Entry)
	switch r.Kind {
	case timeline.UserEntry:
		text = "No recorded agent made these changes."
	case timeline.RollbackEntry, timeline.UndoEntry:
		text += "; the state before it is checkpoint " + target.Short(r.Before)
	}
	return prose("", render.Line(text))
}

// overview has a line for each finding, and all patches.
func (d *detail) overview() []line {
	var findings []line
	for _, finding := range d.findings {
		text := finding.Title
		if len(finding.Files) > 0 {
			text += ": " + strings.Join(finding.Files[:min(len(finding.Files), maxFindingFiles)], ", ")
		}
		level := paint(render.Bold+logview.RiskColor(finding.Level), string(finding.Level)) + " "
		findings = append(findings, line{gutter: level, text: render.Line(text)})
	}
	return slices.Concat(d.summary, findings, patchLines(d.files))
}

// ofFile is one file's findings in full, and its patch.
func (d *detail) ofFile(f *file) []line {
	others := func(finding report.Finding) bool { return !slices.Contains(finding.Files, f.Path) }
	lines := append(findingLines(slices.DeleteFunc(slices.Clone(d.findings), others)), f.lines()...)
	return lines[1:]
}

func findingLines(findings []report.Finding) (lines []line) {
	for _, finding := range findings {
		told := prose("", reportview.Finding(finding))
		told[0].color = render.Bold + logview.RiskColor(finding.Level)
		lines = append(append(lines, line{}), told...)
	}
	return lines
}

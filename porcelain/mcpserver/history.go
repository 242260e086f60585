package mcpserver

import (
	"errors"
	"path/filepath"

	"viberevert/plumbing/blame"
	"viberevert/plumbing/timeline"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/render"
	"viberevert/rules/secrets"
)

// The caps on what history puts into an agent's context.
const (
	maxEntryFindings = 5
	maxEntries       = 50
	maxRanges        = 100
	maxPromptLength  = 500
)

var errOutside = errors.New("the path is not inside the repository; give it from the top, or absolute")

func (given input) pathFromTop(w *workspace.Workspace) (string, error) {
	path := filepath.Clean(given.Path)
	if filepath.IsAbs(path) {
		path = w.Relative(path)
	}
	if !filepath.IsLocal(path) {
		return "", errOutside
	}
	return path, nil
}

func fileHistory(w *workspace.Workspace, given input) (object, error) {
	path, err := given.pathFromTop(w)
	if err != nil {
		return nil, err
	}
	history, err := timeline.Open(w)
	if err != nil {
		return nil, err
	}
	defer history.Close()
	entries := []*timeline.Entry{}
	data := object{"path": secrets.Mask(path)}
	for e := range history.Measured(timeline.Selection{Paths: new(timeline.Below(path))}) {
		if len(entries) == maxEntries {
			data["truncated"] = true
			break
		}
		e.Prompt, e.Command = render.Shorten(e.Prompt, maxPromptLength), render.Shorten(e.Command, maxPromptLength)
		e.Paths = nil
		if e.Work != nil {
			e.Files = e.Files[:min(len(e.Files), maxEntries)]
			e.Findings = e.Findings[:min(len(e.Findings), maxEntryFindings)]
		}
		entries = append(entries, e)
	}
	data["entries"] = entries
	return data, nil
}

// blamedRange is lines in a row that have one origin.
type blamedRange struct {
	First int `json:"first_line"`
	Last  int `json:"last_line"`
	blame.Origin
}

func (r blamedRange) continuesWith(line blame.Line) bool {
	return r.Owner == line.Owner && r.Target == line.Target && r.Commit == line.Commit
}

// blameFile returns the origins of a file's lines without their text, which the agent may not be allowed to read.
func blameFile(w *workspace.Workspace, given input) (object, error) {
	path, err := given.pathFromTop(w)
	if err != nil {
		return nil, err
	}
	file, err := blame.Of(w, path)
	if err == nil {
		err = file.Narrow(given.FirstLine, given.LastLine)
	}
	if err != nil {
		return nil, err
	}
	data := object{"path": secrets.Mask(path)}
	ranges := []blamedRange{}
	for _, line := range file.Lines {
		last := len(ranges) - 1
		if last >= 0 && ranges[last].continuesWith(line) {
			ranges[last].Last = line.Number
			continue
		}
		if len(ranges) == maxRanges {
			data["truncated"], data["next_line"] = true, line.Number
			break
		}
		if line.Prompt != nil {
			line.Prompt = new(render.Shorten(*line.Prompt, maxPromptLength))
		}
		ranges = append(ranges, blamedRange{First: line.Number, Last: line.Number, Origin: line.Origin})
	}
	data["ranges"] = ranges
	if len(file.Damage) > 0 {
		data["damage"] = file.Damage[0]
	}
	return data, nil
}

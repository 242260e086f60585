// Package blame finds the step and the prompt behind each line of a file. It follows the
// lines themselves through the recorded changes, so commits and rebases do not matter to it.
//
// Start at Of. A search gathers the file's revisions, and a tracer replays them, oldest first.
package blame

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"viberevert/git"
	"viberevert/git/odb"
	"viberevert/plumbing/changes"
	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/timeline"
	"viberevert/plumbing/workspace"
	"viberevert/rules/secrets"
)

// ErrNoText reports a path that has no lines to blame.
var ErrNoText = errors.New("only a text file has lines")

// ErrRange reports lines that a file does not have.
var ErrRange = errors.New("the file is too short")

// Owner says who wrote a line.
type Owner string

// The owners.
const (
	Agent  Owner = "agent"
	Unsure Owner = "unsure" // the step, or somebody else
	User   Owner = "user"   // no agent wrote it, and it is not committed
	Commit Owner = "commit" // no recorded agent wrote it, and it is committed
)

// Line is one line, with its secrets hidden.
type Line struct {
	Number int    `json:"line"`
	Text   string `json:"text"`
	Origin
}

// Origin is where a line comes from.
type Origin struct {
	Owner Owner `json:"owner"`
	// Prompt is nil if no agent wrote the line, and empty if none was recorded.
	Prompt       *string       `json:"prompt"`
	SessionID    string        `json:"session_id,omitempty"`
	Turn         int           `json:"turn,omitempty"`
	Step         int           `json:"step,omitempty"`
	Target       string        `json:"target,omitempty"`
	Agent        string        `json:"agent,omitempty"`
	UnsureReason session.Doubt `json:"unsure_reason,omitempty"`
	At           time.Time     `json:"at,omitzero"`
	Commit       git.ID        `json:"commit,omitzero"`
	Author       string        `json:"author,omitempty"`
}

// File is the blame of a file as it is now.
type File struct {
	Path  string `json:"path"`
	Lines []Line `json:"lines"`
	// Damage names what could not be read. Lines that were written there are not credited to an agent.
	Damage  []string `json:"damage,omitempty"`
	Ignored bool     `json:"ignored,omitempty"`
}

// Narrow keeps the lines from one number to another. Zero stands for an open end.
func (f *File) Narrow(first, last int) error {
	if first > len(f.Lines) {
		return fmt.Errorf("%w: it has no line %d, only %d", ErrRange, first, len(f.Lines))
	}
	if last > 0 {
		f.Lines = f.Lines[:min(last, len(f.Lines))]
	}
	f.Lines = f.Lines[min(max(first-1, 0), len(f.Lines)):]
	return nil
}

// Of blames a path, which is named from the top of the working tree.
func Of(w *workspace.Workspace, path string) (*File, error) {
	commits := startGitBlame(w.Repo, path)
	defer commits()
	history, err := timeline.Open(w)
	if err != nil {
		return nil, err
	}
	defer history.Close()
	node, content, err := readPresent(history, path)
	if err != nil {
		return nil, err
	}
	s := search{history: history, at: location{w.Name(), path}, node: node}
	traced, err := s.trace(path)
	if err != nil {
		return nil, err
	}
	if donors := s.donors(traced); len(donors) > 0 {
		if traced, err = s.trace(append(donors, path)...); err != nil {
			return nil, err
		}
	}
	committed, err := commits()
	for _, name := range s.oldNames {
		if len(committed) == 0 && err == nil { // git does not know of a rename that is not staged
			committed, err = w.Repo.Blame(name, content)
		}
	}
	if err != nil && node.Class == snapshot.Tracked {
		s.damage = append(s.damage, err.Error())
	}
	file := &File{Path: path, Lines: make([]Line, len(traced.lines)), Damage: s.damage}
	file.Ignored = node.Class == snapshot.Ignored
	texts := strings.Split(changes.NewEnvSecrets(w.Repo.Root).Conceal(path, file.Ignored, content), "\n")
	origins := map[lineSource]Origin{} // many lines share one, and working it out reads commits
	for i, l := range traced.lines {
		source := lineSource{l.written, committed[i+1]}
		if _, isKnown := origins[source]; !isKnown {
			origins[source] = s.originOf(source)
		}
		text := strings.TrimSuffix(texts[min(i, len(texts)-1)], "\r")
		file.Lines[i] = Line{Number: i + 1, Text: text, Origin: origins[source]}
	}
	return file, nil
}

// startGitBlame runs `git blame` while our own search goes on.
func startGitBlame(repo *git.Repo, path string) (wait func() (map[int]*git.Authorship, error)) {
	wait = sync.OnceValues(func() (map[int]*git.Authorship, error) { return repo.Blame(path, nil) })
	go func() { _, _ = wait() }()
	return wait
}

func readPresent(history *timeline.History, path string) (snapshot.Node, []byte, error) {
	now, err := history.Now()
	if err != nil {
		return snapshot.Node{}, nil, err
	}
	entry, err := history.Objects().View(now.Files).At(path)
	var content []byte
	if err == nil && entry.HasContent() && !entry.Chunked {
		content, err = history.Objects().ReadContent(entry.Node)
	}
	problem := ""
	switch {
	case entry.Kind == snapshot.Absent:
		problem = "is not in the working tree, though `git viberevert log -- PATH` may know it"
	case entry.Kind == snapshot.Folder:
		problem = "is a folder"
	case entry.Kind == snapshot.NotStored:
		problem = "is in no checkpoint, since it is " + entry.Reason.String()
	case entry.Chunked:
		problem = "is larger than 50 MB"
	case odb.IsBinary(content):
		problem = "is binary"
	}
	if err == nil && problem != "" {
		err = fmt.Errorf("%s %s; %w", secrets.Mask(path), problem, ErrNoText)
	}
	return entry.Node, content, err
}

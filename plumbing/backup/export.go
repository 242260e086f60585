package backup

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"viberevert/git"
	"viberevert/plumbing/inventory"
	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
	"viberevert/rules/secrets"
)

// A session leaves as an export: a commit whose tree has the public part of the timeline and
// the steps. Its parents are all commits that those name, and the export before it.
const (
	exportRefs    = workspace.RefPrefix + "exports/" // only on the remote
	exportFile    = "session.json"
	exportSteps   = "steps"
	exportFormat  = snapshot.Format
	maxExportSize = 64 << 20
	maxPathSize   = 4096
)

// export lists what leaves field by field, so that nothing new in a session leaves by accident.
type export struct {
	Format      int          `json:"format"`
	ID          string       `json:"session_id"`
	Kind        session.Kind `json:"kind"`
	Interrupted bool         `json:"interrupted,omitempty"`
	Partial     bool         `json:"partial,omitempty"`
	Beside      []string     `json:"beside,omitempty"`
	Marks       []exportMark `json:"marks"`
}

type exportMark struct {
	Kind    session.MarkKind `json:"kind"`
	At      time.Time        `json:"at"`
	Order   int64            `json:"order,omitempty"`
	Commit  git.ID           `json:"commit"`
	Thinned bool             `json:"thinned,omitempty"`
	Turn    int              `json:"turn,omitempty"`
	Step    int              `json:"step,omitempty"`
	// These three are numbers in the place of names, which may be private.
	Agent    int `json:"agent,omitempty"`
	Subagent int `json:"subagent,omitempty"`
	Tree     int `json:"tree,omitempty"`

	Tool    string   `json:"tool,omitempty"`
	Paths   []string `json:"paths,omitempty"`
	Earlier []string `json:"earlier,omitempty"`
	session.CallFacts
}

func newExport(r *inventory.Record, marks []session.Mark, partial bool) export {
	e := export{
		Format: exportFormat, ID: r.ID, Kind: r.Session.Kind, Interrupted: r.Session.Interrupted, Partial: partial,
	}
	for _, other := range r.Beside {
		e.Beside = append(e.Beside, other.ID)
	}
	slices.Sort(e.Beside)
	agents, subagents := []string{""}, []string{""}
	for _, m := range marks {
		e.Marks = append(e.Marks, exportMark{
			Kind: m.Kind, At: m.At, Order: m.Order, Commit: m.Commit, Thinned: m.Thinned, Turn: m.Turn, Step: m.Step,
			Agent: numberOf(m.Agent, &agents), Subagent: numberOf(m.Subagent, &subagents),
			Tree: max(slices.Index(r.Session.Trees(), r.Session.TreeOf(m)), 0),
			Tool: secrets.Mask(m.Tool), Paths: publicPaths(m.Paths), Earlier: publicPaths(m.Earlier),
			CallFacts: m.CallFacts,
		})
	}
	return e
}

// numberOf returns the place of a name in seen, and adds it there if it is new.
func numberOf(name string, seen *[]string) int {
	if !slices.Contains(*seen, name) {
		*seen = append(*seen, name)
	}
	return slices.Index(*seen, name)
}

// nameOf stands in for a name that numberOf has hidden.
func nameOf(number int) string {
	if number == 0 {
		return ""
	}
	return "#" + strconv.Itoa(number)
}

func publicPaths(paths []string) (public []string) {
	for _, path := range paths {
		if path = secrets.Mask(path); isUnsafePath(path) {
			path = "(elsewhere)" // an edit with no path at all would be read as a shell command
		}
		public = append(public, path)
	}
	return public
}

func (e export) marks() []session.Mark {
	marks := make([]session.Mark, len(e.Marks))
	for i, m := range e.Marks {
		marks[i] = session.Mark{
			Kind: m.Kind, At: m.At, Order: m.Order, Commit: m.Commit, Thinned: m.Thinned, Turn: m.Turn, Step: m.Step,
			Agent: nameOf(m.Agent), Subagent: nameOf(m.Subagent), Tool: m.Tool, Paths: m.Paths, Earlier: m.Earlier,
			CallFacts: m.CallFacts,
		}
		if tree := nameOf(m.Tree); tree != "" {
			marks[i].Worktree = &tree
		}
	}
	return marks
}

// session is the export as an ended session of a working tree.
func (e export) session(w *workspace.Workspace, commit git.ID) (*session.Session, []session.Mark) {
	marks := e.marks()
	marks[0].Beside = e.Beside
	first, last := marks[0], marks[len(marks)-1]
	if last.Kind != session.EndMark {
		marks = append(marks, last.AsEnd())
	}
	var movedTo []string
	for _, mark := range marks {
		if mark.Worktree != nil && !slices.Contains(movedTo, *mark.Worktree) {
			movedTo = append(movedTo, *mark.Worktree)
		}
	}
	return &session.Session{
		MovedTo:       movedTo,
		SchemaVersion: session.SchemaVersion, ID: e.ID, CheckpointID: workspace.StartID(e.ID),
		Start: first.Commit, Kind: e.Kind,
		StartedAt: first.At.Truncate(time.Second), EndedAt: last.At.Truncate(time.Second), Worktree: w.Name(),
		Interrupted: e.Interrupted, Partial: e.Partial, Export: commit,
	}, marks
}

func (e export) encode() []byte {
	data, _ := json.MarshalIndent(e, "", "  ") // our own plain types always encode
	return append(data, '\n')
}

// isValid checks the timeline of a session, whose checkpoints must all be complete.
func (e export) isValid(id string, complete map[git.ID]bool) bool {
	kinds := session.MarkKinds()
	var before exportMark
	for _, m := range e.Marks {
		isWhole := complete[m.Commit] && slices.Contains(kinds, m.Kind) && m.At.Unix() > 0
		if !isWhole || !m.canFollow(before) || slices.ContainsFunc(m.Paths, isUnsafePath) {
			return false
		}
		before = m
	}
	for _, other := range e.Beside {
		if !workspace.IsID(workspace.SessionPrefix, other) {
			return false
		}
	}
	return e.ID == id && len(e.Marks) > 0 && slices.Contains(session.Kinds(), e.Kind)
}

func (m exportMark) canFollow(before exportMark) bool {
	hasItsCheckpoint := !m.Thinned || m.Commit == before.Commit
	return hasItsCheckpoint && m.Step >= before.Step && m.Turn >= before.Turn
}

func isUnsafePath(path string) bool { return len(path) > maxPathSize || !filepath.IsLocal(path) }

package restore

import (
	"maps"
	"slices"
	"testing"

	"viberevert/git"
	"viberevert/git/odb"
	"viberevert/plumbing/snapshot"
)

// intended is the content of an entry that `git add -N` made.
const intended = ""

func (w *world) index(staged files) snapshot.Index {
	var rows git.IndexRows
	for _, name := range slices.Sorted(maps.Keys(staged)) {
		entry := git.IndexEntry{Path: name, ID: w.blob(staged[name]), Mode: git.ModeFile}
		if staged[name] == intended {
			entry.Flags = git.IntentToAdd
		}
		rows = append(rows, git.IndexRow{IndexEntry: entry})
	}
	index, err := w.objects.PutIndex(&git.Index{Rows: rows}, false)
	w.check(err)
	return index
}

func TestPlanIndex(t *testing.T) {
	one, two := files{"f": "1"}, files{"f": "2"}
	for _, s := range []story{
		{name: "staged", start: one, agent: files{"f": "2", "g": "3"}, want: lines("stage f = 1", "unstage g")},
		{name: "merged", start: files{"f": "a|b|c|"}, agent: files{"f": "A|b|c|"}, later: files{"f": "A|b|C|"},
			want: lines("stage f = a|b|C|")},
		{name: "taken back already", start: one, agent: two, later: one},
		{name: "a conflict", start: one, agent: two, later: files{"f": "3"}, want: lines("refuse f")},
		{name: "a later removal", start: one, agent: two, later: files{"f": "-"}, want: lines("refuse f")},
		{name: "a new file was staged again", agent: one, later: two, want: lines("refuse f")},
		{name: "a replay wins", start: one, agent: two, later: files{"f": "3"}, replay: true,
			want: lines("stage f = 1")},
		{name: "a folder has the file's place", start: one, agent: files{"f": "-"}, later: files{"f/mine": "2"},
			want: lines("stage f = 1", "refuse f/mine")},
		{name: "a deep folder has it", start: one, agent: files{"f": "-"}, later: files{"f/a/b": "2", "fine": "3"},
			want: lines("stage f = 1", "refuse f/a/b")},
		{name: "an intended file is in it", start: one, agent: files{"f": "-"}, later: files{"f/mine": intended},
			want: lines("stage f = 1", "refuse f/mine")},
		{name: "a file has the folder's place", start: files{"d/e/f": "1"}, agent: files{"d": "-"},
			later: files{"d": "2"}, want: lines("stage d/e/f = 1", "refuse d")},
		{name: "a replay clears the place", start: one, agent: files{"f": "-"}, later: files{"f/mine": "2"},
			replay: true, want: lines("stage f = 1", "unstage f/mine")},
	} {
		t.Run(s.name, func(t *testing.T) {
			w := newWorld(t, fakes{})
			start, end := w.index(s.start), w.index(s.start.with(s.agent))
			now := snapshot.State{Index: w.index(s.start.with(s.agent).with(s.later))}
			changes, err := w.objects.DiffIndex(end, start)
			w.check(err)
			w.expect(w.plan(now, request{deltas: []Delta{{Index: changes}}, replay: s.replay}), s.want)
		})
	}
}

// tips gives each branch the name of its commit, and HEAD the name of its branch.
type tips map[string]string

// commit makes up an id. Git has collected the one called "gone".
func (w *world) commit(name string) git.ID {
	switch name {
	case "":
		return git.ID{}
	case "gone":
		return w.objects.Public.Hash(odb.Blob, []byte(name))
	}
	return w.blob(name)
}

func (w *world) stateAt(branches tips) (state snapshot.State) {
	state.Head = git.Head{Branch: git.BranchPrefix + branches["HEAD"], Commit: w.commit(branches[branches["HEAD"]])}
	var refs []git.Ref
	for name, commit := range branches {
		if name != "HEAD" {
			refs = append(refs, git.Ref{Name: git.BranchPrefix + name, ID: w.commit(commit)})
		}
	}
	var err error
	state.Local, err = w.objects.PutLocal(nil, refs, nil, nil)
	w.check(err)
	return state
}

func TestPlanRefs(t *testing.T) {
	at := func(commit string) tips { return tips{"HEAD": "main", "main": commit} }
	withSide := func(commit string) tips { return tips{"HEAD": "main", "main": "1", "side": commit} }
	onSide := tips{"HEAD": "side", "main": "1", "side": "2"}
	for _, test := range []struct {
		name            string
		start, end, now tips // now is the end unless given
		fakes
		Options
		want []string
	}{
		{name: "a commit", start: at("1"), end: at("2"), want: lines("move HEAD")},
		{name: "taken back already", start: at("1"), end: at("2"), now: at("1")},
		{name: "commits are kept", start: at("1"), end: at("2"), Options: Options{KeepCommits: true}},
		{name: "a later commit", start: at("1"), end: at("2"), now: at("3"), want: lines("refuse")},
		{name: "a later commit, forced", start: at("1"), end: at("2"), now: at("3"), Options: Options{Force: true},
			want: lines("move HEAD")},
		{name: "a later switch", start: at("1"), end: at("2"), now: onSide, want: lines("refuse")},
		{name: "pushed", start: at("1"), end: at("2"), fakes: fakes{pushed: true}, want: lines("move HEAD", "refuse")},
		{name: "a switch", start: withSide("2"), end: onSide, want: lines("move HEAD")},
		{name: "the branch is checked out elsewhere", start: withSide("2"), end: onSide,
			fakes: fakes{elsewhere: map[string]string{"refs/heads/main": "../other"}},
			want:  lines("move HEAD", "refuse")},
		{name: "a deleted branch", start: withSide("2"), end: at("1"), want: lines("move side")},
		{name: "a branch that was moved since", start: withSide("2"), end: withSide("3"), now: withSide("4")},
		{name: "a collected branch", start: withSide("gone"), end: at("1"), want: lines("lost .git/refs/heads/side")},
		{name: "a branch is in the way", start: withSide("2"), end: at("1"),
			now: tips{"HEAD": "main", "main": "1", "side/a": "3"}, want: lines("keep .git/refs/heads/side")},
	} {
		t.Run(test.name, func(t *testing.T) {
			w := newWorld(t, test.fakes)
			if test.now == nil {
				test.now = test.end
			}
			start := w.stateAt(test.start)
			refs := &RefDelta{From: w.stateAt(test.end).Head, To: start.Head}
			for name, commit := range test.start {
				if name != "HEAD" {
					from, to := w.commit(test.end[name]), w.commit(commit)
					change := BranchChange{Name: git.BranchPrefix + name, From: from, To: to}
					refs.Branches = append(refs.Branches, change)
				}
			}
			w.expect(w.plan(w.stateAt(test.now), request{refs: refs, goal: start, Options: test.Options}), test.want)
		})
	}
}

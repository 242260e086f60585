package restore

import (
	"slices"
	"testing"
)

// story is a working tree at a session's start, and how it changed.
type story struct {
	name  string
	start files
	// The session makes the changes in agent, and after those in between, the ones in again.
	agent, between, again files
	// later is what changed after the session.
	later files
	fakes
	// rewound says that an earlier rollback has taken the session back, as far as it could.
	force, replay, rewound bool
	// foreign says that the session was fetched from a backup.
	foreign bool
	only    string
	want    []string
}

func tell(t *testing.T, stories []story) {
	for _, s := range stories {
		t.Run(s.name, func(t *testing.T) {
			w := newWorld(t, s.fakes)
			first := s.start.with(s.agent)
			second := first.with(s.between)
			end := second.with(s.again)
			w.now = end.with(s.later)
			r := request{deltas: []Delta{w.delta(end, second), w.delta(first, s.start)}, goal: w.state(s.start)}
			if r.replay, r.Force = s.replay, s.force; s.force {
				r.deltas = []Delta{w.delta(w.now, s.start)}
			}
			r.goal.Foreign = s.foreign
			if s.rewound {
				r.deltas, r.rewound = nil, r.deltas
			}
			if s.only != "" {
				r.Select = func(name string) bool { return name == s.only }
			}
			w.expect(w.plan(w.state(w.now), r), s.want)
		})
	}
}

func lines(want ...string) []string { return want }

func TestPlanMerges(t *testing.T) {
	text := files{"f": "a|b|c|d|e|"}
	tell(t, []story{
		{name: "an edit, a deletion and a new file", start: files{"a": "1", "b": "2"},
			agent: files{"a": "x", "b": "-", "c": "3"}, want: lines("a = 1", "b = 2", "delete c")},
		{name: "later work in another file", start: text, agent: files{"f": "x"}, later: files{"mine": "1"},
			want: lines("f = a|b|c|d|e|")},
		{name: "later work in other lines", start: text, agent: files{"f": "A|b|c|d|e|"},
			later: files{"f": "A|b|c|d|E|"}, want: lines("f = a|b|c|d|E|")},
		{name: "work between two turns", start: text, agent: files{"f": "A|b|c|d|e|"},
			between: files{"f": "A|b|C|d|e|"}, again: files{"f": "A|b|C|d|E|"}, want: lines("f = a|b|C|d|e|")},
		{name: "the session wiped the user's edit", start: text, agent: files{"f": "A|b|c|d|e|"},
			between: files{"f": "A|b|c|d|E|"}, again: text, want: lines("f = a|b|c|d|E|")},
		{name: "taken back already", start: text, agent: files{"f": "x"}, later: text},
		{name: "the last step is taken back already", start: text, agent: files{"f": "x"}, again: files{"f": "y"},
			later: files{"f": "x"}, want: lines("f = a|b|c|d|e|")},
		{name: "steps that cancel out", start: text, agent: files{"f": "x"}, again: text, later: files{"f": "y"}},
		{name: "later permission bits", start: files{"f": "1"}, agent: files{"f": "2"}, later: files{"f": "600 2"},
			want: lines("f = 600 1")},
		{name: "permission bits, under a later edit", start: files{"f": "1"}, agent: files{"f": "600 1"},
			later: files{"f": "600 2"}, want: lines("f = 2")},
		{name: "a file became a symlink", start: files{"f": "1"}, agent: files{"f": "link x"}, want: lines("f = 1")},
		{name: "only one file", start: files{"d/a": "1", "d/b": "2"}, agent: files{"d": "-"}, only: "d/a",
			want: lines("folder d", "d/a = 1")},
	})
}

func TestPlanConflicts(t *testing.T) {
	one, two := files{"f": "1"}, files{"f": "2"}
	tell(t, []story{
		{name: "the same line", start: one, agent: two, later: files{"f": "3"}, want: lines("refuse f")},
		{name: "an edit of a new file", agent: one, later: two, want: lines("refuse f")},
		{name: "a later deletion", start: one, agent: two, later: files{"f": "-"}, want: lines("refuse f")},
		{name: "a symlink", start: files{"f": "link a"}, agent: files{"f": "link b"}, later: files{"f": "link c"},
			want: lines("refuse f")},
		{name: "forced", start: one, agent: two, later: files{"f": "3", "g": "4"}, force: true,
			want: lines("f = 1", "delete g")},
		{name: "something unsaved is in the way", start: one, agent: files{"f": "unsaved"}, want: lines("blocked f")},
	})
}

func TestPlanFolders(t *testing.T) {
	tell(t, []story{
		{name: "a new folder goes", agent: files{"d/e/f": "1"}, want: lines("delete d", "delete d/e", "delete d/e/f")},
		{name: "later work keeps a new folder", agent: files{"d/f": "1"}, later: files{"d/mine": "2"},
			want: lines("delete d/f")},
		{name: "a file brings its folder back", start: files{"d/a": "1", "d/b": "2"}, agent: files{"d/a": "-"},
			later: files{"d": "-"}, want: lines("folder d", "d/a = 1")},
		{name: "a file has the folder's place", start: files{"d/a": "1", "d/b": "2"}, agent: files{"d/a": "-"},
			between: files{"d": "-"}, later: files{"d": "mine"}, want: lines("refuse d/a")},
		{name: "a folder gives way to a file", start: files{"x": "1"}, agent: files{"x": "-", "x/f": "ignored 2"},
			fakes: fakes{ignored: lines("x/f")}, want: lines("x = 1", "delete x/f")},
		{name: "later work in a folder that must give way", start: files{"x": "1"}, agent: files{"x": "-", "x/f": "2"},
			later: files{"x/mine": "3"}, want: lines("delete x/f", "refuse x")},
		{name: "a file has the place of a folder above", start: files{"d/e/a": "1", "d/e/b": "2"},
			agent: files{"d/e/a": "-"}, between: files{"d": "-"}, later: files{"d": "mine"},
			want: lines("refuse d/e/a")},
		{name: "the user's file returns to the session's folder", agent: files{"d/": ""},
			between: files{"d/mine": "1"}, again: files{"d/mine": "-"}, want: lines("d/mine = 1")},
		{name: "it returns to a folder that the target lacks", between: files{"d/mine": "1"},
			again: files{"d/mine": "-"}, later: files{"d": "-"}, want: lines("folder d", "d/mine = 1")},
		{name: "a folder's bits are merged", start: files{"d/f": "1"}, agent: files{"d/": "555"},
			later: files{"d/": "500"}, want: lines("folder 700 d")},
		{name: "a new folder goes, whatever its bits", agent: files{"d/": ""}, later: files{"d/": "555"},
			want: lines("delete d")},
		{name: "a read-only folder is opened", start: files{"d/": "555", "d/f": "1"}, agent: files{"d/f": "2"},
			want: lines("folder 555 d", "d/f = 1")},
		{name: "but not one that the user has closed", start: files{"d/f": "1"}, agent: files{"d/f": "2"},
			later: files{"d/": "555"}, want: lines("d/f = 1")},
		{name: "an empty folder", start: files{"d/": ""}, agent: files{"d": "-"}, want: lines("folder d")},
	})
}

func TestPlanSparesPaths(t *testing.T) {
	tell(t, []story{
		{name: "a new ignored file", agent: files{"x": "ignored 1"}, fakes: fakes{ignored: lines("x")},
			want: lines("keep x")},
		{name: "a file that only the agent's rules ignore", agent: files{"x": "ignored 1"}, want: lines("delete x")},
		{name: "a new repository", agent: files{"r/.git/": "unsaved", "r/f": "1"}, want: lines("keep r")},
		{name: "something new that is not saved", agent: files{"big": "unsaved"}, want: lines("keep big")},
		{name: "a submodule without its git directory", start: files{"s/.git": "ignored gitdir", "s/f": "ignored 1"},
			agent: files{"s/.git": "-"}, want: lines("keep s/.git")},
	})
}

func TestPlanReplays(t *testing.T) {
	tell(t, []story{
		{name: "half done", start: files{"a": "1", "b": "2"}, agent: files{"a": "x", "b": "y"}, later: files{"a": "1"},
			replay: true, want: lines("b = 2")},
		{name: "it wins a conflict", start: files{"a": "1"}, agent: files{"a": "2"}, later: files{"a": "3"},
			replay: true, want: lines("a = 1")},
		{name: "it merges", start: files{"f": "a|b|c|"}, agent: files{"f": "A|b|c|"}, later: files{"f": "A|b|C|"},
			replay: true, want: lines("f = a|b|C|")},
		{name: "it deletes an ignored file", agent: files{"x": "ignored 1"}, fakes: fakes{ignored: lines("x")},
			replay: true, want: lines("delete x")},
	})
}

func TestPlanStores(t *testing.T) {
	db := files{"var/db/CURRENT": "1", "var/db/MANIFEST-1": "2", "var/db/3.log": "3"}
	whole := lines("folder var/db", "var/db/CURRENT = 1", "var/db/MANIFEST-1 = 2", "var/db/3.log = 3")
	written, removed := files{"var/db/3.log": "4"}, files{"var/db": "-", "var/": ""}
	kept := lines("keep var/db/")
	tell(t, []story{
		{name: "written", start: db, agent: written, want: kept},
		{name: "written since, and forced", start: db, later: written, force: true, want: kept},
		{name: "new", start: files{"var/": ""}, agent: db, want: kept},
		{name: "without its marker", start: db, agent: files{"var/db/CURRENT": "-"}, want: kept},
		{name: "removed", start: db, agent: removed, want: whole},
		{name: "removed, and one file selected", start: db, agent: removed, only: "var/db/3.log", want: whole},
		{name: "emptied", start: db, agent: files{"var/db": "-", "var/db/": ""}, want: whole[1:]},
		{name: "written, and removed by the user", start: db, agent: written, later: removed, want: whole},
		{name: "removed after the user wrote it", start: db, between: written, again: removed,
			want: append(slices.Clone(whole[:3]), "var/db/3.log = 4")},
		{name: "moved away after a rollback", start: db, agent: written, later: removed, rewound: true, want: whole},
		{name: "still there after a rollback", start: db, agent: written, rewound: true},
		{name: "saved in part", start: db.with(files{"var/db/3.log": "rebuildable"}), agent: removed,
			want: lines("lost var/db/")},
		{name: "a part that was not saved is gone", start: db.with(files{"var/db/3.log": "unsaved"}),
			agent: files{"var/db/3.log": "-"}, want: lines("keep var/db/", "lost var/db/3.log")},
		{name: "from a backup", start: db, agent: removed, foreign: true, want: lines("lost var/db/")},
		{name: "written, and put back by the user", start: db, agent: written, later: db},
		{name: "saved but for its messages", start: db.with(files{"var/db/server.log": "rebuildable"}), agent: removed,
			want: whole},
		{name: "a tracked file beside the data", start: db.with(files{"var/db/README": "tracked 1"}),
			agent: written.with(files{"var/db/README": "tracked 2"}), want: lines("keep var/db/", "var/db/README = 1")},
		{name: "a committed one", start: files{"t/ibdata1": "tracked 1"}, agent: files{"t/ibdata1": "tracked 2"},
			want: lines("t/ibdata1 = 1")},
		{name: "a committed one in use", start: files{"t/ibdata1": "tracked 1", "t/x": "tracked 1"},
			agent: files{"t/x": "tracked 2"}, fakes: fakes{open: lines("t/ibdata1")}, want: lines("keep t/")},
		{name: "version control", start: files{".jj/op": "ignored 1"}, agent: files{".jj/op": "ignored 2"},
			want: lines("keep .jj/")},
		{name: "a resumed apply completes it", start: db, agent: removed, later: files{"var/db/CURRENT": "1"},
			replay: true, want: whole[2:]},
		{name: "an undo leaves it once it is written", start: files{"var/": ""}, agent: db, later: written,
			replay: true, want: kept},
	})
}

func TestPlanDatabaseFiles(t *testing.T) {
	ignored := files{"a.db": "ignored 1", "a.db-wal": "ignored 2"}
	tell(t, []story{
		{name: "ignored", start: ignored, agent: files{"a.db-wal": "-"}, want: lines("keep a.db")},
		{name: "removed after a rollback", start: ignored, agent: files{"a.db-wal": "-"}, later: files{"a.db": "-"},
			rewound: true, want: lines("a.db = 1", "a.db-wal = 2")},
		{name: "gone, beside a newer journal", start: files{"a.db": "ignored 1"},
			agent: files{"a.db": "-", "a.db-wal": "ignored 3"}, want: lines("a.db = 1", "delete a.db-wal")},
		{name: "untracked, with an ignored journal", start: ignored.with(files{"a.db": "1"}),
			agent: files{"a.db": "3", "a.db-wal": "ignored 4"}, want: lines("a.db = 1", "a.db-wal = 2")},
		{name: "untracked and open", start: files{"a.db": "1"}, agent: files{"a.db": "2", "a.db-wal": "3"},
			fakes: fakes{open: lines("a.db")}, want: lines("keep a.db")},
		{name: "put back by the user", start: ignored, agent: files{"a.db": "ignored 3"}, later: ignored},
		{name: "without a journal, it is any file", start: files{"a.db": "1"}, agent: files{"a.db": "2"},
			later: files{"a.db": "3"}, want: lines("refuse a.db")},
		{name: "its journal was not saved", start: ignored.with(files{"a.db-wal": "unsaved"}),
			agent: files{"a.db": "-", "a.db-wal": "-"}, want: lines("lost a.db")},
		{name: "a journal that is not saved is in the way", start: files{"a.db": "ignored 1"},
			agent: files{"a.db": "-", "a.db-wal": "unsaved"}, want: lines("a.db = 1", "blocked a.db-wal")},
		{name: "a server's snapshot", start: files{"dump.rdb": "1"}, agent: files{"dump.rdb": "2"},
			want: lines("keep dump.rdb")},
		{name: "later writes in the journal", start: files{"a.db": "1"}, agent: files{"a.db": "2"},
			later: files{"a.db-wal": "3"}, want: lines("keep a.db")},
	})
}

func TestPlanBusyFiles(t *testing.T) {
	start, agent := files{"a": "1", "out": "1|"}, files{"a": "2", "out": "1|2|"}
	later, want := files{"out": "1|2|3|"}, lines("a = 1", "keep out")
	open, changing := fakes{open: lines("out")}, fakes{changing: lines("out")}
	tell(t, []story{
		{name: "open, and quiet", start: start, agent: agent, fakes: open, want: want},
		{name: "open, and in conflict", start: start, agent: agent, later: later, fakes: open, want: want},
		{name: "opened for each write", start: start, agent: agent, later: later, fakes: changing, want: want},
		{name: "forced", start: start, agent: agent, later: later, fakes: changing, force: true, want: want},
		{name: "an undo", start: start, agent: agent, later: later, fakes: changing, replay: true, want: want},
		{name: "new, in a new folder", agent: files{"d/out": "1"}, fakes: fakes{open: lines("d/out")},
			want: lines("keep d/out")},
		{name: "between two writes", start: start, agent: agent, fakes: changing, want: want},
		{name: "a slow log", agent: files{"dev.log": "1|"}, later: files{"dev.log": "1|2|"},
			want: lines("keep dev.log")},
		{name: "a rotated log", start: files{"x.log.1": "1"}, agent: files{"x.log.1": "2"},
			later: files{"x.log.1": "-"}, want: lines("keep x.log.1")},
		{name: "records that grow", agent: files{"e.jsonl": "1|"}, later: files{"e.jsonl": "1|2|"},
			want: lines("keep e.jsonl")},
		{name: "records that the user edited", agent: files{"e.jsonl": "1|"}, later: files{"e.jsonl": "2|"},
			want: lines("refuse e.jsonl")},
		{name: "too large to save by now", start: start, agent: agent, later: files{"out": "unsaved"}, fakes: open,
			want: want},
		{name: "a finished log", agent: files{"dev.log": "1|"}, want: lines("delete dev.log")},
	})
}

func TestPlanMovedFiles(t *testing.T) {
	log := files{"run.log": "rebuildable", "a": "1"}
	tell(t, []story{
		{name: "renamed", start: log, agent: files{"run.log": "-", "r": "x", "new": "y"}, fakes: fakes{old: lines("r")},
			want: lines("keep run.log", "keep r", "delete new")},
		{name: "packed", start: log, agent: files{"run.log": "-", "run.log.gz": "x"},
			want: lines("keep run.log", "keep run.log.gz")},
		{name: "moved over a file", start: log, agent: files{"run.log": "-", "a": "x"}, fakes: fakes{old: lines("a")},
			want: lines("keep run.log", "a = 1", "a.kept = x")},
		{name: "set aside for the second time", start: log.with(files{"a.kept": "2"}),
			agent: files{"run.log": "-", "a": "x"}, fakes: fakes{old: lines("a")},
			want: lines("keep run.log", "a = 1", "a.kept2 = x")},
		{name: "a folder", start: files{"d/": "unsaved"},
			agent: files{"d": "-", "e/1": "x", "e/2": "y", "e/empty/": ""},
			fakes: fakes{old: lines("e/1", "e/2")}, want: lines("lost d", "keep e/")},
		{name: "from outside", agent: files{"r": "x"}, fakes: fakes{old: lines("r")}, want: lines("keep r")},
		{name: "a saved file", start: log, agent: files{"run.log": "-", "a": "-", "b": "1"},
			fakes: fakes{old: lines("b")},
			want:  lines("keep run.log", "a = 1", "delete b")},
	})
}

func TestPlanSpellings(t *testing.T) {
	mac := fakes{ignoresSpelling: true}
	src, renamed := files{"src/a": "1|2|3|"}, files{"src": "-", "Src/a": "1|2|3|"}
	tell(t, []story{
		{name: "a disk that tells them apart", start: files{"a": "1"}, agent: files{"a": "-", "A": "1"},
			want: lines("a = 1", "delete A")},
		{name: "a file", start: files{"a": "1"}, agent: files{"a": "-", "A": "2"}, fakes: mac,
			want: lines("a = 1", "rename A a")},
		{name: "a file in two steps", start: files{"a": "1"}, agent: files{"a": "-"}, again: files{"A": "1"},
			fakes: mac,
			want:  lines("rename A a")},
		{name: "a folder", start: src, agent: renamed, later: files{"Src/mine": "1"}, fakes: mac,
			want: lines("rename Src src")},
		{name: "a folder, forced", start: src, agent: renamed, later: files{"Src/new": "1"}, fakes: mac, force: true,
			want: lines("rename Src src", "delete src/new")},
		{name: "later work in it", start: src, agent: files{"src": "-", "Src/a": "X|2|3|"},
			later: files{"Src/a": "X|2|Y|"}, fakes: mac, want: lines("rename Src src", "src/a = 1|2|Y|")},
		{name: "the user's own rename stays", start: src, agent: files{"src/a": "x"}, fakes: mac,
			later: files{"src": "-", "Src/a": "x"}, want: lines("src/a = 1|2|3|")},
		{name: "Unicode forms", start: files{"\u00e9/a": "1"}, agent: files{"\u00e9": "-", "e\u0301/a": "1"},
			fakes: mac,
			want:  lines("rename e\u0301 \u00e9")},
		{name: "the user's file has the name", start: files{"a": "1"}, agent: files{"a": "-"}, later: files{"A": "2"},
			fakes: mac, want: lines("refuse a")},
		{name: "twins from another disk", start: files{"A": "1", "a": "2"}, agent: files{"A": "-", "a": "-"},
			fakes: mac,
			want:  lines("A = 1", "lost a")},
	})
}

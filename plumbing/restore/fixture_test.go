package restore

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"viberevert/git"
	"viberevert/git/disk"
	"viberevert/git/odb"
	"viberevert/plumbing/snapshot"
)

// files describes a working tree. A path that ends in a slash is a folder. A
// value is the content, with `|` for a line end, after any of the words
// tracked, ignored, link, unsaved, rebuildable, 500, 555 and 600. Without a class it is untracked.
type files map[string]string

// with returns a copy with some paths changed. The value "-" removes a path and all below it.
func (f files) with(changes files) files {
	changed := files{}
	maps.Copy(changed, f)
	for name, value := range changes {
		if value == "-" {
			maps.DeleteFunc(changed, func(other, _ string) bool { return isWithin(other, name) })
		}
	}
	for name, value := range changes {
		if value != "-" {
			changed[name] = value
		}
	}
	return changed
}

// world stands in for the repository and the disk.
type world struct {
	*testing.T
	objects snapshot.Objects
	now     files
	fakes
}

// fakes are the facts that no state holds.
type fakes struct {
	ignoresSpelling bool
	open, changing  []string
	ignored         []string
	// old files were made before the session, and moved in it.
	old       []string
	elsewhere map[string]string
	pushed    bool
}

var sessionStart = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)

func newWorld(t *testing.T, facts fakes) *world {
	w := &world{T: t, fakes: facts}
	store := odb.Open(&git.Repo{}, t.TempDir())
	t.Cleanup(store.Close)
	w.objects = snapshot.Objects{Public: store.NewDryRun(), Private: store.NewDryRun()}
	return w
}

func (w *world) check(err error) {
	if w.Helper(); err != nil {
		w.Fatal(err)
	}
}

func (w *world) blob(text string) git.ID {
	data := []byte(strings.ReplaceAll(text, "|", "\n"))
	id, err := w.objects.Public.Put(odb.Blob, data)
	w.check(err)
	_, err = w.objects.Private.Put(odb.Blob, data)
	w.check(err)
	return id
}

func (w *world) node(value string, isFolder bool) snapshot.Node {
	node := snapshot.Node{Kind: snapshot.File, Class: snapshot.Untracked, Perm: 0o644, Mode: git.ModeFile}
	if isFolder {
		node = snapshot.Node{Kind: snapshot.Folder, Class: snapshot.Untracked, Perm: snapshot.UsualFolderPerm}
	}
	var text string
	for word := range strings.FieldsSeq(value) {
		switch word {
		case "tracked":
			node.Class = snapshot.Tracked
		case "ignored":
			node.Class, node.Mode = snapshot.Ignored, 0
		case "link":
			node.Kind, node.Perm, node.Mode = snapshot.Symlink, 0, git.ModeSymlink
		case "500", "555", "600":
			bits, _ := strconv.ParseUint(word, 8, 16)
			node.Perm = uint16(bits)
		case "unsaved":
			node = snapshot.Node{Kind: snapshot.NotStored, Class: snapshot.Ignored, Reason: snapshot.OverBudget}
		case "rebuildable":
			node = snapshot.Node{Kind: snapshot.NotStored, Class: snapshot.Ignored, Reason: snapshot.Rebuildable}
		default:
			text = word
		}
	}
	if node.HasContent() {
		node.Content = w.blob(text)
	}
	if node.HasContent() && node.Class != snapshot.Ignored {
		node.Blob = node.Content
	}
	return node
}

// namesIn lists the names directly in a folder, whose path is empty or ends in a slash.
func (f files) namesIn(prefix string) (names []string) {
	for name := range f {
		if rest, isInside := strings.CutPrefix(name, prefix); isInside && rest != "" {
			first, _, _ := strings.Cut(rest, "/")
			names = append(names, first)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func (w *world) folder(tree files, prefix string) snapshot.Layers {
	var entries []snapshot.Entry
	for _, name := range tree.namesIn(prefix) {
		if value, isFile := tree[prefix+name]; isFile {
			entries = append(entries, snapshot.Entry{Name: name, Node: w.node(value, false)})
			continue
		}
		inside := prefix + name + "/"
		node := w.node(tree[inside], true)
		entries = append(entries, snapshot.Entry{Name: name, Node: node, Inside: w.folder(tree, inside)})
	}
	layers, err := w.objects.PutFolder(entries)
	w.check(err)
	return layers
}

func (w *world) state(tree files) snapshot.State { return snapshot.State{Files: w.folder(tree, "")} }

// delta leads from one tree to another.
func (w *world) delta(from, to files) Delta {
	changes, err := w.objects.Diff(w.folder(from, ""), w.folder(to, ""))
	w.check(err)
	return Delta{Files: changes}
}

func (w *world) plan(now snapshot.State, r request) *Plan {
	r.recordedAt = sessionStart
	settings := git.Settings{TrustExecutableBit: true}
	plan, err := makePlan(present{objects: w.objects, state: now, settings: settings, repo: w, disk: w}, r)
	w.check(err)
	return plan
}

// expect compares a plan with lines such as `a.txt = text`, `delete a.txt`, `keep a.txt` and `refuse a.txt`.
func (w *world) expect(plan *Plan, want []string) {
	var got []string
	for _, edit := range plan.Files {
		got = append(got, w.describe(edit))
	}
	for _, rename := range plan.Renames {
		got = append(got, fmt.Sprintf("rename %s %s", rename.From, rename.To))
	}
	for _, change := range plan.Index {
		if len(change.To) == 0 {
			got = append(got, "unstage "+change.Path)
		}
		for _, entry := range change.To {
			got = append(got, fmt.Sprintf("stage %s = %s", entry.Path, w.text(stagedNode(entry))))
		}
	}
	for _, left := range plan.Left {
		got = append(got, map[bool]string{false: "keep ", true: "lost "}[left.Lost]+left.Path)
	}
	for _, refusal := range plan.Refusals {
		verb := map[bool]string{false: "refuse", true: "blocked"}[refusal.partial]
		got = append(got, strings.Join(append([]string{verb}, refusal.Paths...), " "))
	}
	for _, move := range moves(plan.Refs) {
		got = append(got, "move "+move.Ref)
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		w.Errorf("\n got %q\nwant %q\nleft %v", got, want, plan.Left)
	}
}

func (w *world) describe(edit snapshot.Change) string {
	switch {
	case edit.To.Kind == snapshot.Absent:
		return "delete " + edit.Path
	case edit.To.Kind == snapshot.Folder && edit.To.Perm != snapshot.UsualFolderPerm:
		return fmt.Sprintf("folder %o %s", edit.To.Perm, edit.Path)
	case edit.To.Kind == snapshot.Folder:
		return "folder " + edit.Path
	case edit.To.Kind == snapshot.Symlink:
		return edit.Path + " -> " + w.text(edit.To)
	case edit.To.Perm != 0o644:
		return fmt.Sprintf("%s = %o %s", edit.Path, edit.To.Perm, w.text(edit.To))
	}
	return edit.Path + " = " + w.text(edit.To)
}

func (w *world) text(node snapshot.Node) string {
	data, err := w.objects.ReadContent(node)
	w.check(err)
	return strings.ReplaceAll(string(data), "\n", "|")
}

func (w *world) stat(name string) (disk.Life, bool) {
	made := sessionStart.Add(time.Minute)
	if slices.Contains(w.old, name) {
		made = sessionStart.Add(-time.Minute)
	}
	exists := slices.Contains(w.list(path.Dir(name)), path.Base(name))
	return disk.Life{Size: 1000, Links: 1, Born: made, Written: made, Touched: sessionStart.Add(time.Minute)}, exists
}

func (w *world) list(folder string) []string {
	return w.now.namesIn(strings.TrimPrefix(folder+"/", "./"))
}

func (w *world) isSameName(_, _, _ string) bool { return w.ignoresSpelling }

func among(names, chosen []string) map[string]bool {
	found := map[string]bool{}
	for _, name := range names {
		if slices.Contains(chosen, name) {
			found[name] = true
		}
	}
	return found
}

func (w *world) openForWriting(names []string) map[string]bool { return among(names, w.open) }

func (w *world) stillChanging(quietTimes map[string]time.Duration) map[string]bool {
	return among(slices.Collect(maps.Keys(quietTimes)), w.changing)
}

func (w *world) IgnoredBy(_ git.IgnoreRules, paths []string) (ignored []bool, _ error) {
	for _, name := range paths {
		ignored = append(ignored, slices.Contains(w.ignored, name))
	}
	return ignored, nil
}

func (w *world) CheckedOutElsewhere() (map[string]string, error) { return w.elsewhere, nil }
func (w *world) Pushed(_, _ []git.ID) (bool, error)              { return w.pushed, nil }
func (w *world) submoduleLink(string, []byte) submoduleLink      { return submoduleLink{} }

func (w *world) Smudge([]git.IndexEntry, func(git.IndexEntry, []byte) error) error { return nil }

// Log takes each commit for a history of its own.
func (w *world) Log(tips, bases []git.ID) (log []git.LogEntry, _ error) {
	for _, tip := range tips {
		if !slices.Contains(bases, tip) {
			log = append(log, git.LogEntry{ID: tip})
		}
	}
	return log, nil
}

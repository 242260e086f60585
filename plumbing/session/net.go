package session

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"viberevert/git/odb"
	"viberevert/plumbing/snapshot"
)

// SplitUnsure parts the session's own spans from the unsure ones.
func SplitUnsure(spans []Span) (own, unsure []Span) {
	for _, span := range spans {
		if span.Owner == Unsure {
			unsure = append(unsure, span)
		} else {
			own = append(own, span)
		}
	}
	return own, unsure
}

// NetChanges sums up what the spans did to each file, sorted by path.
// What others changed in a file between two spans stands on both sides, where it can be merged.
func NetChanges(objects snapshot.Objects, spans []Span) []snapshot.Change {
	net := map[string]snapshot.Change{}
	for _, span := range spans {
		for _, change := range span.Files {
			if earlier, again := net[change.Path]; again {
				change.From = Rebased(objects, earlier, change.From).From
			}
			net[change.Path] = change
		}
	}
	return slices.SortedFunc(maps.Values(net), func(a, b snapshot.Change) int {
		return strings.Compare(a.Path, b.Path)
	})
}

// Rebased makes a change end at a later version of its file. What was edited since goes into its start too,
// so that it is no part of the difference. Where that cannot be merged, the start stays.
func Rebased(objects snapshot.Objects, change snapshot.Change, later snapshot.Node) snapshot.Change {
	start, end := change.From, change.To
	change.To = later
	isPlain := func(node snapshot.Node) bool { return node.Kind == snapshot.File && node.Content == node.Blob }
	if later.Content == end.Content || !isPlain(start) || !isPlain(end) || !isPlain(later) {
		return change
	}
	base, baseErr := objects.ReadContent(end)
	ours, oursErr := objects.ReadContent(later)
	theirs, theirsErr := objects.ReadContent(start)
	if cmp.Or(baseErr, oursErr, theirsErr) != nil {
		return change // whoever reads the change reports the damage
	}
	if merged, clean, err := odb.MergeText(base, ours, theirs); err == nil && clean {
		if id, err := objects.Public.Put(odb.Blob, merged); err == nil {
			change.From.Content, change.From.Blob = id, id
		}
	}
	return change
}

// ChangedPaths lists the files that differ on disk after the spans, sorted. It leaves out new ignored ones.
func ChangedPaths(objects snapshot.Objects, spans []Span) (paths []string) {
	for _, change := range NetChanges(objects, spans) {
		isFile := change.From.HasContent() || change.To.HasContent()
		if isFile && isWork(change) {
			paths = append(paths, change.Path)
		}
	}
	return paths
}

// Losses lists what the spans changed, emptied or deleted although no checkpoint holds it.
func Losses(objects snapshot.Objects, spans []Span) ([]snapshot.Loss, error) {
	return objects.Losses(NetChanges(objects, spans))
}

// isWork tells a change that a rollback would take back from a new cache or log, which it would leave.
func isWork(change snapshot.Change) bool {
	isNewAndIgnored := change.From.Kind == snapshot.Absent && change.To.Class == snapshot.Ignored
	if change.From.SameOnDisk(change.To) {
		return change.LosesNotStored()
	}
	return !isNewAndIgnored
}

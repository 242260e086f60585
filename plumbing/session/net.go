package session

import (
	"cmp"
	"slices"
	"strings"

	"viberevert/git/odb"
	"viberevert/plumbing/snapshot"
)

// SplitUnsure separates the session's own spans from the unsure ones.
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
// What others changed in a file between two spans is no part of the difference: see Rebased.
func NetChanges(objects snapshot.Objects, spans []Span) []snapshot.Change {
	count := 0
	for _, span := range spans {
		count += len(span.Files)
	}
	// Pointers are sorted, since a change is large. A span's files are nearly in order already.
	all := make([]*snapshot.Change, 0, count)
	for _, span := range spans {
		for i := range span.Files {
			all = append(all, &span.Files[i])
		}
	}
	slices.SortStableFunc(all, func(a, b *snapshot.Change) int { return strings.Compare(a.Path, b.Path) })
	net := make([]snapshot.Change, 0, count)
	for _, change := range all {
		if last := len(net) - 1; last >= 0 && net[last].Path == change.Path {
			net[last].From = Rebased(objects, net[last], change.From).From
			net[last].To = change.To
		} else {
			net = append(net, *change)
		}
	}
	return net
}

// Rebased makes a change end at a later version of its file. The edits since are merged into its start too,
// so that they are no part of the difference. If they do not merge cleanly, the start stays as it is.
// The merged start is added to objects.
func Rebased(objects snapshot.Objects, change snapshot.Change, later snapshot.Node) snapshot.Change {
	start, end := change.From, change.To
	change.To = later
	isPlain := func(node snapshot.Node) bool { return node.Kind == snapshot.File && node.Content == node.Blob }
	canMerge := isPlain(start) && isPlain(end) && isPlain(later)
	if later.Content == end.Content || !canMerge {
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

// Losses lists what the spans changed, emptied or deleted although no checkpoint has stored it.
func Losses(objects snapshot.Objects, spans []Span) ([]snapshot.Loss, error) {
	wasNotStored := func(change snapshot.Change) bool { return change.From.Kind == snapshot.NotStored }
	mayHaveLoss := func(span Span) bool { return slices.ContainsFunc(span.Files, wasNotStored) }
	if !slices.ContainsFunc(spans, mayHaveLoss) {
		return nil, nil
	}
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

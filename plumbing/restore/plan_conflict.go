package restore

import (
	"bytes"
	"cmp"
	"slices"

	"viberevert/git/odb"
	"viberevert/plumbing/snapshot"
	"viberevert/rules/secrets"
)

// maxExcerptLines bounds how much of a conflict a refusal shows.
const maxExcerptLines = 12

// Excerpt is the first conflict in a file, between its markers, with secrets hidden.
type Excerpt struct {
	Line int
	Text string
}

// conflict handles a path whose changes do not merge with what is there. With Merge it returns
// the file with conflict markers. Otherwise it notes the conflict, and returns the file unchanged.
func (p *planner) conflict(ours snapshot.Node, changes history) (snapshot.Node, error) {
	name := changes[0].Path
	marked, err := p.markedText(ours, changes)
	switch {
	case err != nil:
		return ours, err
	case !p.Merge:
		p.conflicts[name] = true
		// An ignored file may be all secrets, so none of it is shown.
		if marked != nil && ours.Class != snapshot.Ignored {
			p.plan.Excerpts[name] = firstConflict(marked)
		}
		return ours, nil
	case marked == nil:
		p.leaveConflict(name, "kept as it is, since lines cannot be merged in it")
		return ours, nil
	}
	p.plan.Marked[name] = true
	result := snapshot.Node{Kind: snapshot.File, Class: ours.Class, Perm: ours.Perm}
	result.Content, err = p.objects.Private.Own().Put(odb.Blob, marked)
	return result, err
}

// leaveConflict names a conflict that Merge cannot mark.
func (p *planner) leaveConflict(name, reason string) {
	p.plan.Left = append(p.plan.Left, Left{Path: name, Reason: reason, Conflicts: true})
	p.plan.postponed = true
}

// markedText merges the changes one by one, and marks the conflicts. It is nil unless all versions are text.
func (p *planner) markedText(ours snapshot.Node, changes history) ([]byte, error) {
	isWholeFile := func(node snapshot.Node) bool { return node.Kind == snapshot.File && !node.Chunked }
	if !isWholeFile(ours) {
		return nil, nil
	}
	text, err := p.objects.ReadContent(ours)
	if err != nil {
		return nil, err
	}
	for _, change := range changes {
		if !isWholeFile(change.From) || !isWholeFile(change.To) {
			return nil, nil
		}
		base, baseErr := p.objects.ReadContent(change.From)
		theirs, theirErr := p.objects.ReadContent(change.To)
		if err := cmp.Or(baseErr, theirErr); err != nil {
			return nil, err
		}
		if slices.ContainsFunc([][]byte{base, text, theirs}, odb.IsBinary) {
			return nil, nil
		}
		if text, _, err = odb.MergeText(base, text, theirs); err != nil {
			return nil, err
		}
	}
	return text, nil
}

func firstConflict(marked []byte) (excerpt Excerpt) {
	// The whole file is masked first, since a key may begin above the conflict.
	var lines [][]byte
	for line := range bytes.Lines([]byte(secrets.Mask(string(marked)))) {
		if len(lines) == 0 {
			excerpt.Line++
		}
		if len(lines) > 0 || bytes.HasPrefix(line, []byte("<<<<<<< ")) {
			lines = append(lines, line)
		}
		if len(lines) == maxExcerptLines || bytes.HasPrefix(line, []byte(">>>>>>> ")) {
			break
		}
	}
	excerpt.Text = string(bytes.Join(lines, nil))
	return excerpt
}

package blame

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"viberevert/git"
	"viberevert/git/odb"
	"viberevert/plumbing/changes"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/timeline"
	"viberevert/rules/bom"
)

// A line that comes back or moves is recognised if the lines around it are the same as before. The run of equal
// lines needs enough letters and digits, as in `git blame -M`, or enough lines. An end of the file counts as a line.
const (
	minMatchedLetters = 20
	minMatchedLines   = 3
	maxContextLines   = 4
	maxCandidates     = 64
)

// line is one line through all the versions that have it.
type line struct {
	text    string
	written *timeline.Revision // nil if no recorded change wrote it
	// seenIn and place say where it stood last.
	seenIn *version
	place  int
}

// version is one content of a file.
type version struct {
	content git.ID
	lines   []*line
	// texts is needed only until lines is filled, and data only until the next version has been derived.
	// Keeping them would make memory grow by the file's size with each edit.
	texts []string
	data  []byte // without carriage returns at the ends of lines
}

func (v *version) put(place int, l *line) { v.lines[place], l.seenIn, l.place = l, v, place }

// takeData returns the version's text, and lets go of it.
func (v *version) takeData() (data []byte) {
	if data, v.data = v.data, nil; data != nil {
		return data
	}
	for _, l := range v.lines {
		data = append(append(data, l.text...), '\n')
	}
	return data
}

// location is a file in one working tree.
type location struct{ tree, path string }

// tracer replays the changes of files, oldest first, and remembers every line that it has met.
type tracer struct {
	objects   snapshot.Objects
	current   map[location]*version
	byContent map[git.ID]*version
	byText    map[string][]*line
}

func newTracer(objects snapshot.Objects) *tracer {
	return &tracer{
		objects: objects, current: map[location]*version{}, byContent: map[git.ID]*version{},
		byText: map[string][]*line{},
	}
}

func (t *tracer) replay(revision *timeline.Revision) error {
	for _, change := range revision.Files {
		start := change
		if old, isRenamed := revision.Renames[change.Path]; isRenamed {
			start = old
		}
		before, err := t.arriveAt(location{revision.Passage.Tree, start.Path}, start.From)
		if err != nil {
			return err
		}
		written := revision
		if start.From.Kind == snapshot.NotStored {
			written = nil // nobody knows which lines are new
		}
		place := location{revision.Passage.Tree, change.Path}
		if t.current[place], err = t.derive(before, change.To, written); err != nil {
			return err
		}
	}
	return nil
}

// arriveAt gives the version that is found at a location, even if no recorded change has led to it.
func (t *tracer) arriveAt(at location, node snapshot.Node) (*version, error) {
	if known := t.current[at]; known != nil && known.content == node.Content {
		return known, nil
	}
	return t.derive(t.current[at], node, nil)
}

// derive reads a new version. Each of its lines continues one of the parent, is recognised from
// earlier, or else is new and written by the revision.
func (t *tracer) derive(parent *version, node snapshot.Node, revision *timeline.Revision) (*version, error) {
	bringsBack := mayBringBack(t.objects.Public, revision)
	if known := t.byContent[node.Content]; known != nil && bringsBack {
		return known, nil
	}
	next, err := t.read(node)
	if err == nil && parent != nil {
		err = next.inherit(parent)
	}
	if err != nil {
		return nil, err
	}
	for place := range next.lines {
		if next.lines[place] == nil {
			t.recognise(next, place, func(l *line) bool { return bringsBack || l.seenIn == parent })
		}
	}
	for place, text := range next.texts {
		if next.lines[place] == nil {
			text = strings.Clone(text) // or it would keep all the others in memory
			next.put(place, &line{text: text, written: revision})
			t.byText[text] = append(t.byText[text], next.lines[place])
		}
	}
	t.byContent[node.Content], next.texts = next, nil
	return next, nil
}

// read gives a version without lines for a file that is absent, binary or too large.
func (t *tracer) read(node snapshot.Node) (*version, error) {
	v := &version{content: node.Content}
	if !node.HasContent() || node.Chunked {
		return v, nil
	}
	data, err := t.objects.ReadContent(node)
	if err != nil || odb.IsBinary(data) || len(data) == 0 {
		return v, err
	}
	if bytes.IndexByte(data, '\r') >= 0 {
		data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	}
	v.data = append(bytes.TrimSuffix(bom.Trim(data), []byte("\n")), '\n')
	v.texts = strings.Split(string(v.data[:len(v.data)-1]), "\n")
	v.lines = make([]*line, len(v.texts))
	return v, nil
}

// inherit takes over the lines that a change has left alone.
func (v *version) inherit(parent *version) error {
	for place, l := range parent.lines { // they may have been seen in another version since
		parent.put(place, l)
	}
	edits, err := changes.Text{Before: parent.takeData(), After: v.data}.Edits()
	from, to := 0, 0
	for _, edit := range append(edits, changes.Edit{NewStart: len(v.lines)}) {
		for ; err == nil && to < edit.NewStart; from, to = from+1, to+1 {
			v.put(to, parent.lines[from])
		}
		from, to = edit.OldEnd, edit.NewEnd
	}
	return err
}

// recognise looks for an earlier line that has come back to a place, or has moved there.
func (t *tracer) recognise(v *version, place int, isAllowed func(*line) bool) {
	candidates := t.byText[v.texts[place]]
	var best *line
	bestScore := 0
	for _, candidate := range slices.Backward(candidates[max(len(candidates)-maxCandidates, 0):]) {
		if candidate.seenIn == v || !isAllowed(candidate) {
			continue
		}
		if score := v.likeness(place, candidate); score > bestScore {
			best, bestScore = candidate, score
		}
	}
	if best != nil {
		v.put(place, best)
	}
}

// likeness counts the lines in a row that are the same around a place and around a candidate. Too few count as none.
func (v *version) likeness(place int, candidate *line) int {
	lines, letters := 1, countLetters(candidate.text)
	for _, direction := range []int{-1, 1} {
		for distance := 1; distance <= maxContextLines; distance++ {
			here, isInside := v.textAt(place + direction*distance)
			there, wasInside := candidate.seenIn.textAt(candidate.place + direction*distance)
			if here != there || isInside != wasInside {
				break
			}
			lines, letters = lines+1, letters+countLetters(here)
			if !isInside {
				break
			}
		}
	}
	if lines < minMatchedLines && letters < minMatchedLetters {
		return 0
	}
	return lines
}

func (v *version) textAt(place int) (text string, isInside bool) {
	switch {
	case place < 0 || place >= len(v.lines):
		return "", false
	case v.texts == nil:
		return v.lines[place].text, true
	}
	return v.texts[place], true
}

func countLetters(text string) (count int) {
	for _, r := range text {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			count++
		}
	}
	return count
}

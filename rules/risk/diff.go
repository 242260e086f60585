package risk

import (
	"iter"
	"sort"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"viberevert/rules/bom"
	"viberevert/rules/pack"
)

// binaryProbe is how far git looks for a NUL byte.
const binaryProbe = 8000

// diff is a file's content on both sides of the change.
type diff struct {
	old, new  side
	hunks     []Hunk // if both sides have text
	unscanned string
}

// side is one version of a file, with the lines that the other one lacks.
type side struct {
	text       string
	changed    []span // whole lines, in order
	path       string
	role       pack.Role
	envSecrets []envSecret // values that must never be quoted

	wordSet    map[string]bool // filled by words
	lineStarts []int           // filled by starts
	blanked    string          // filled by code
	lineSet    map[string]bool // filled by hasChanged
}

type span struct{ start, end int }

func newDiff(file *changedFile, content Content, envSecrets []envSecret) *diff {
	d := &diff{
		old: side{path: file.previousPath(), role: file.previousRole, envSecrets: envSecrets},
		new: side{path: file.Path, role: file.role, envSecrets: envSecrets},
	}
	oldText, oldKept := readable(content.Old)
	newText, newKept := readable(content.New)
	d.unscanned = content.Unscanned
	if d.unscanned == "" && newText == "" && !newKept {
		d.unscanned = "binary"
	}
	if d.unscanned != "" {
		return d
	}
	d.old.text, d.new.text = oldText, newText
	switch {
	case oldText == newText:
	case oldText == "" || newText == "" || !oldKept || !newKept:
		d.old.mark(span{0, len(oldText)})
		d.new.mark(span{0, len(newText)})
	default:
		d.hunks = content.Hunks
		for _, hunk := range d.hunks {
			d.old.mark(d.old.spanOfLines(hunk.OldStart, hunk.OldLines))
			d.new.mark(d.new.spanOfLines(hunk.NewStart, hunk.NewLines))
		}
	}
	return d
}

// readable returns content as text, or "" if it is binary. kept is false if the text was converted from
// UTF-16, so that the line numbers of git's hunks do not apply.
func readable(content string) (text string, kept bool) {
	if !isBinary(content) {
		return bom.Trim(content), true
	}
	text, err := unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().String(content)
	if err != nil || isBinary(text) {
		return "", false
	}
	return text, false
}

func isBinary(content string) bool {
	return strings.IndexByte(content[:min(len(content), binaryProbe)], 0) >= 0
}

func (s *side) mark(lines span) {
	if lines.start < lines.end {
		s.changed = append(s.changed, lines)
	}
}

// starts returns the offset of each line, and then the length of the text.
func (s *side) starts() []int {
	if s.lineStarts == nil {
		s.lineStarts = append(make([]int, 0, strings.Count(s.text, "\n")+2), 0)
		for line := range strings.Lines(s.text) {
			s.lineStarts = append(s.lineStarts, s.lineStarts[len(s.lineStarts)-1]+len(line))
		}
	}
	return s.lineStarts
}

// spanOfLines returns count lines from the one numbered first, as far as they exist.
func (s *side) spanOfLines(first, count int) span {
	starts := s.starts()
	offset := func(number int) int { return starts[min(max(number-1, 0), len(starts)-1)] }
	return span{offset(first), offset(first + count)}
}

func (s *side) textOfLines(first, count int) string {
	at := s.spanOfLines(first, count)
	return s.text[at.start:at.end]
}

func (s *side) lineAt(offset int) int { return sort.SearchInts(s.starts(), offset+1) }

// line returns a line without its outer white space.
func (s *side) line(number int) string { return strings.TrimSpace(s.textOfLines(number, 1)) }

// touches reports whether any part of a span is in a changed line.
func (s *side) touches(at span) bool {
	i := sort.Search(len(s.changed), func(i int) bool { return s.changed[i].end > at.start })
	return i < len(s.changed) && s.changed[i].start < at.end
}

// changedLines yields each changed line with its number, and without its line end.
func (s *side) changedLines() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for _, region := range s.changed {
			number := s.lineAt(region.start)
			for line := range strings.Lines(s.text[region.start:region.end]) {
				if !yield(number, strings.TrimRight(line, "\r\n")) {
					return
				}
				number++
			}
		}
	}
}

// hasChanged reports whether a changed line has this text, white space aside.
func (s *side) hasChanged(text string) bool {
	if s.lineSet == nil {
		s.lineSet = map[string]bool{}
		for _, line := range s.changedLines() {
			s.lineSet[strings.TrimSpace(line)] = true
		}
	}
	return s.lineSet[text]
}

// words returns the names in the code.
func (s *side) words() map[string]bool {
	if s.wordSet == nil {
		s.wordSet = map[string]bool{}
		for _, name := range namesIn(s.code()) {
			s.wordSet[name] = true
		}
	}
	return s.wordSet
}

func (s *side) countChanged() int {
	count := 0
	for _, region := range s.changed {
		count += strings.Count(s.text[region.start:region.end-1], "\n") + 1
	}
	return count
}

// code returns the text with spaces in place of all that does not run:
// comments and, in a migration, the half that takes it back.
func (s *side) code() string {
	if s.blanked == "" {
		text := []byte(s.text)
		syntaxOf(s.path).blankComments(text)
		if s.role == pack.Migration || s.role == pack.SQL {
			blankDownHalf(s.path, s.text, text)
		}
		s.blanked = string(text)
	}
	return s.blanked
}

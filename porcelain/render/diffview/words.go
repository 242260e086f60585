package diffview

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"viberevert/plumbing/changes"
)

// words prints hunks as `git diff --word-diff` does.
func (v *View) words(w io.Writer, hunks string) error {
	var removed, added strings.Builder
	flush := func() error {
		defer removed.Reset()
		defer added.Reset()
		return v.writeWords(w, removed.String(), added.String())
	}
	for line := range strings.Lines(hunks) {
		text := v.escaped(strings.TrimSuffix(line[1:], "\n"))
		switch line[0] {
		case '-':
			removed.WriteString(text + "\n")
		case '+':
			added.WriteString(text + "\n")
		case ' ', '@':
			if err := flush(); err != nil {
				return err
			}
			if line[0] == '@' {
				text = colored(v.Palette.Fragment, "@"+text)
			}
			fmt.Fprintln(w, text)
		}
	}
	return flush()
}

// wordList has the places of a text's words.
type wordList struct {
	starts, ends []int
	lines        []byte // each word as a line, which is how libgit2 can compare them
}

func splitWords(text string) wordList {
	var list wordList
	at := 0
	for word := range strings.FieldsFuncSeq(text, unicode.IsSpace) {
		at += strings.Index(text[at:], word)
		list.starts, list.ends = append(list.starts, at), append(list.ends, at+len(word))
		list.lines = append(list.lines, word+"\n"...)
		at += len(word)
	}
	return list
}

// span returns the byte range of some words. An empty run of words lies just after the word before it.
func (l wordList) span(from, to int) (start, end int) {
	switch {
	case from < to:
		return l.starts[from], l.ends[to-1]
	case from == 0:
		return 0, 0
	}
	return l.ends[from-1], l.ends[from-1]
}

func (v *View) writeWords(w io.Writer, removed, added string) error {
	if added == "" {
		fmt.Fprint(w, marked(v.Palette.Old, "[-", removed, "-]"))
		return nil
	}
	before, after := splitWords(removed), splitWords(added)
	edits, err := changes.Text{Before: before.lines, After: after.lines}.Edits()
	done := 0
	for _, edit := range edits {
		oldStart, oldEnd := before.span(edit.OldStart, edit.OldEnd)
		start, end := after.span(edit.NewStart, edit.NewEnd)
		fmt.Fprint(w, added[done:start],
			marked(v.Palette.Old, "[-", removed[oldStart:oldEnd], "-]"),
			marked(v.Palette.New, "{+", added[start:end], "+}"))
		done = end
	}
	fmt.Fprint(w, added[done:])
	return err
}

// marked brackets each line of a text by itself.
func marked(color, opening, text, closing string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if line != "" {
			lines[i] = colored(color, opening+line+closing)
		}
	}
	return strings.Join(lines, "\n")
}

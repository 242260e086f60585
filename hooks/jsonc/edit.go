package jsonc

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
)

// Trace is what an insertion changed around the new value. Restore takes it back.
type Trace struct {
	// Containers counts the objects and arrays that were made to hold the value.
	Containers int `json:"containers,omitempty"`
	// Filler is the blank text that stood between an empty pair of brackets, or was the whole document.
	Filler *string `json:"filler,omitempty"`
}

// Set makes the JSON text value the member at path, and creates the objects that lead to it.
func (d *Document) Set(path Path, value string) (Trace, error) {
	old, steps := d.walk(path)
	if steps == len(path) {
		return Trace{}, d.splice(old.StartOffset, old.EndOffset, d.format(value, d.lineIndent(old.StartOffset)))
	}
	for i := len(path) - 1; i > steps; i-- {
		value = "{" + member(path[i], value) + "}"
	}
	created := len(path) - 1 - steps
	if d.Blank() {
		filler := d.text
		text := d.format("{"+member(path[0], value)+"}", "") + d.lineEnd()
		return Trace{Containers: created + 1, Filler: &filler}, d.setText(text)
	}
	if _, isObject := old.Value.(*hujson.Object); !isObject {
		return Trace{}, fmt.Errorf("%s is not a JSON object", path[:steps])
	}
	filler, err := d.insert(old, member(path[steps], " "), value)
	return Trace{Containers: created, Filler: filler}, err
}

// Append adds the JSON text value to the array at path, and creates the array if need be.
func (d *Document) Append(path Path, value string) (Trace, error) {
	array, steps := d.walk(path)
	if steps < len(path) {
		trace, err := d.Set(path, "["+value+"]")
		trace.Containers++
		return trace, err
	}
	if _, isArray := array.Value.(*hujson.Array); !isArray {
		return Trace{}, fmt.Errorf("%s is not a JSON array", path)
	}
	filler, err := d.insert(array, "", value)
	return Trace{Filler: filler}, err
}

func member(key, value string) string { return strconv.Quote(key) + ":" + value }

// insert adds a last item to a container, laid out like the item before it. label is the member's name, or ""
// in an array. It returns the Filler for the Trace.
func (d *Document) insert(container *hujson.Value, label, value string) (filler *string, err error) {
	closing := container.EndOffset - 1
	at := len(strings.TrimRight(d.text[:closing], whitespace))
	outer := d.lineIndent(container.StartOffset)
	onOwnLine := func(indent string) string { return d.lineEnd() + indent + label + d.format(value, indent) }

	siblings := items(container)
	if len(siblings) == 0 {
		if blank := d.text[at:closing]; !strings.Contains(blank, "\n") {
			return &blank, d.splice(at, closing, onOwnLine(outer+d.indentUnit())+d.lineEnd()+outer)
		}
		return nil, d.splice(at, at, onOwnLine(outer+d.indentUnit()))
	}
	last := siblings[len(siblings)-1]
	addition := " " + label + value
	startsLine := bytes.Contains(last.first.BeforeExtra, []byte("\n"))
	endsLine := strings.Contains(d.text[last.value.EndOffset:closing], "\n")
	if startsLine || endsLine {
		addition = onOwnLine(d.lineIndent(last.first.StartOffset))
	}
	if last.comma >= 0 {
		return nil, d.splice(at, at, addition+",")
	}
	return nil, d.splice(last.value.EndOffset, at, ","+d.text[last.value.EndOffset:at]+addition)
}

// Delete removes the member or element at path, if there is one. Comments around it stay.
func (d *Document) Delete(path Path) error {
	if _, steps := d.walk(path); steps < len(path) {
		return nil
	}
	container, _ := d.walk(path[:len(path)-1])
	siblings, index := items(container), indexOf(container, path[len(path)-1])
	gone := siblings[index]
	before, after := d.text[:gone.first.StartOffset], d.text[gone.value.EndOffset:]
	if gone.comma >= 0 {
		after = d.text[gone.value.EndOffset:gone.comma] + d.text[gone.comma+1:]
	}
	restOfLine, _, _ := strings.Cut(after, "\n")
	if !endsInLineComment(string(gone.first.BeforeExtra)) || strings.TrimSpace(restOfLine) == "" {
		before = strings.TrimRight(before, whitespace)
	}
	if gone.comma < 0 && index > 0 {
		comma := siblings[index-1].comma
		before = before[:comma] + before[comma+1:]
	}
	return d.setText(before + after)
}

// Restore undoes what an insertion at path changed around its value, once that value is deleted. A container
// stays if something else has been put into it since.
func (d *Document) Restore(path Path, trace Trace) error {
	for range trace.Containers {
		if !d.isEmptyContainer(path) {
			return nil
		}
		if len(path) == 0 {
			outside := d.text[:d.root.StartOffset] + d.text[d.root.EndOffset:]
			if strings.Trim(outside, whitespace) != "" {
				return nil
			}
			return d.setText(trace.blank())
		}
		if err := d.Delete(path); err != nil {
			return err
		}
		path = path[:len(path)-1]
	}
	container, steps := d.walk(path)
	if trace.Filler == nil || steps < len(path) || !slices.Contains([]string{"{}", "[]"}, d.Get(path)) {
		return nil
	}
	closing := container.EndOffset - 1
	inside := strings.TrimRight(d.text[container.StartOffset:closing], whitespace)
	if endsInLineComment(inside[1:]) {
		return nil
	}
	return d.splice(container.StartOffset+len(inside), closing, trace.blank())
}

// endsInLineComment reports whether the last of some comments needs the line break that follows it.
func endsInLineComment(comments string) bool {
	isLine := false
	for rest := strings.TrimLeft(comments, whitespace); rest != ""; rest = strings.TrimLeft(rest, whitespace) {
		end := "*/"
		if isLine = strings.HasPrefix(rest, "//"); isLine {
			end = "\n"
		}
		_, rest, _ = strings.Cut(rest[2:], end)
	}
	return isLine
}

// blank returns the filler. A Trace comes from a committed file, so anything but whitespace is ignored.
func (t Trace) blank() string {
	if t.Filler == nil || strings.Trim(*t.Filler, whitespace) != "" {
		return ""
	}
	return *t.Filler
}

// isEmptyContainer reports whether path leads to a container with neither items nor comments.
func (d *Document) isEmptyContainer(path Path) bool {
	value, steps := d.walk(path)
	if d.Blank() || steps < len(path) {
		return false
	}
	_, isLiteral := value.Value.(hujson.Literal)
	return !isLiteral && strings.Trim(d.text[value.StartOffset+1:value.EndOffset-1], whitespace) == ""
}

func (d *Document) splice(start, end int, text string) error {
	return d.setText(d.text[:start] + text + d.text[end:])
}

// format lays out JSON text in the document's style, for a line that starts with indent.
func (d *Document) format(value, indent string) string {
	var out bytes.Buffer
	if json.Indent(&out, []byte(value), indent, d.indentUnit()) != nil {
		return value // the invalid value makes splice fail
	}
	return strings.ReplaceAll(out.String(), "\n", d.lineEnd())
}

func (d *Document) lineEnd() string {
	if strings.Contains(d.text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

func (d *Document) indentUnit() string {
	unit := ""
	if members := items(&d.root); len(members) > 0 {
		unit = d.lineIndent(members[0].first.StartOffset)
	}
	return cmp.Or(unit, "  ")
}

func (d *Document) lineIndent(offset int) string {
	line := d.text[strings.LastIndexByte(d.text[:offset], '\n')+1 : offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

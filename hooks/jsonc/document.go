// Package jsonc reads JSON files as people save them, with comments, trailing commas or a byte-order mark,
// and edits them without disturbing another byte. Start at Parse; the edits are in edit.go.
package jsonc

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"viberevert/rules/bom"
)

const (
	whitespace = " \t\r\n"
	maxNesting = 1000
)

// Path leads to a value: each step is an object's key or an array's index.
type Path []string

func (p Path) String() string { return strings.Join(p, ".") }

// Document is a JSON object with its exact text. Blank text counts as an
// object that is yet to be written.
type Document struct {
	mark string // the byte-order mark, if the file has one
	text string
	root hujson.Value
}

// Parse reads a document. Its errors repeat no value, since one may be a secret.
func Parse(text string) (*Document, error) {
	body, marked := strings.CutPrefix(text, bom.Mark)
	doc := &Document{}
	if marked {
		doc.mark = bom.Mark
	}
	if strings.ContainsRune(body, 0) {
		return nil, errors.New("the text is UTF-16 or binary, not UTF-8")
	}
	if tooDeep(body) {
		return nil, fmt.Errorf("values are nested more than %d deep", maxNesting)
	}
	if err := doc.setText(body); err != nil {
		return nil, err
	}
	if _, isObject := doc.root.Value.(*hujson.Object); !isObject && !doc.Blank() {
		return nil, errors.New("the top level is not a JSON object")
	}
	return doc, nil
}

// tooDeep counts brackets before parsing, since the parser's recursion has no limit.
func tooDeep(text string) bool {
	depth := 0
	for i := 0; i < len(text) && depth <= maxNesting; i++ {
		switch text[i] {
		case '{', '[':
			depth++
		case '}', ']':
			depth = max(depth-1, 0)
		}
	}
	return depth > maxNesting
}

// setText replaces the document's text, and parses it anew.
func (d *Document) setText(text string) (err error) {
	d.text, d.root = text, hujson.Value{}
	if strings.Trim(text, whitespace) == "" {
		return nil
	}
	// The parser wants a line comment to end with a line break, even the last one.
	if d.root, err = hujson.Parse([]byte(text + "\n")); err != nil {
		problem := strings.TrimPrefix(err.Error(), "hujson: ")
		if place, _, quotesValue := strings.Cut(problem, "invalid literal"); quotesValue {
			problem = place + "invalid value"
		}
		return fmt.Errorf("invalid JSON at %s", problem)
	}
	return nil
}

// Blank reports whether the text holds no value at all.
func (d *Document) Blank() bool { return d.root.Value == nil }

// String returns the exact text.
func (d *Document) String() string { return d.mark + d.text }

// Standard reports whether a strict JSON parser would accept the text after its byte-order mark.
func (d *Document) Standard() bool { return d.Blank() || d.root.IsStandard() }

// Get returns the value at path as standard JSON, or "" if there is none.
func (d *Document) Get(path Path) string {
	value, steps := d.walk(path)
	if d.Blank() || steps < len(path) {
		return ""
	}
	plain := value.Clone()
	plain.Minimize()
	return plain.String()
}

// walk follows path as far as it exists, and says how many steps that was.
func (d *Document) walk(path Path) (value *hujson.Value, steps int) {
	value = &d.root
	for steps, step := range path {
		index := indexOf(value, step)
		if index < 0 {
			return value, steps
		}
		value = items(value)[index].value
	}
	return value, len(path)
}

// item is an object's member or an array's element.
type item struct {
	first *hujson.Value // the member's name, or the element
	value *hujson.Value
	key   string
	comma int // offset of the comma that follows, or -1
}

func items(container *hujson.Value) []item {
	var list []item
	switch c := container.Value.(type) {
	case *hujson.Object:
		for i := range c.Members {
			member := &c.Members[i]
			list = append(list, item{
				first: &member.Name, value: &member.Value, key: member.Name.Value.(hujson.Literal).String(),
			})
		}
	case *hujson.Array:
		for i := range c.Elements {
			list = append(list, item{first: &c.Elements[i], value: &c.Elements[i], key: strconv.Itoa(i)})
		}
	}
	for i, it := range list {
		list[i].comma = it.value.EndOffset + len(it.value.AfterExtra)
		if i == len(list)-1 && it.value.AfterExtra == nil {
			list[i].comma = -1
		}
	}
	return list
}

// indexOf takes the last of repeated keys, as the agents' own parsers do.
func indexOf(container *hujson.Value, key string) int {
	index := -1
	for i, it := range items(container) {
		if it.key == key {
			index = i
		}
	}
	return index
}

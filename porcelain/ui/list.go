package ui

import (
	"fmt"

	"github.com/charmbracelet/x/ansi"
)

// list is a cursor in some items, and the part of them that shows.
type list[T any] struct {
	items       []T
	cursor, top int
}

func (l *list[T]) selected() (item T, exists bool) {
	if l.cursor >= len(l.items) {
		return item, false
	}
	return l.items[l.cursor], true
}

func (l *list[T]) moveTo(index int) { l.cursor = max(min(index, len(l.items)-1), 0) }

// scroll brings the cursor into view, with a line to spare on each side where there is room.
func (l *list[T]) scroll(height int) {
	margin := min(1, (height-1)/2)
	l.top = min(max(l.top, l.cursor+margin-height+1), l.cursor-margin)
	l.top = max(min(l.top, len(l.items)-height), 0)
}

func (l *list[T]) visible(height int) []T {
	return l.items[min(l.top, len(l.items)):min(l.top+max(height, 0), len(l.items))]
}

func (l *list[T]) position() string {
	if len(l.items) == 0 {
		return ""
	}
	return fmt.Sprintf("%d of %d", l.cursor+1, len(l.items))
}

// highlight says how a list shows its cursor.
type highlight int

const (
	noCursor highlight = iota
	quietCursor
	activeCursor
)

// lines draws the visible items. The cursor has a sign of its own, so that it shows without colour.
func (l *list[T]) lines(inner area, how highlight, draw func(item T, cells int) string) (lines []string) {
	for i, item := range l.visible(inner.height) {
		text := draw(item, inner.width-1)
		switch {
		case l.top+i != l.cursor || how == noCursor:
			text = " " + text
		case how == activeCursor:
			text = paint(reverse, "›"+fill(ansi.Strip(text), inner.width-1))
		default:
			text = paint(focusColor, "›") + text
		}
		lines = append(lines, text)
	}
	return lines
}

package ui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"viberevert/porcelain/render"
)

// binding is a key with what it does. Both the dispatch and the help come from these.
type binding struct {
	keys        []string
	shown, help string // the keys and the text in the help; empty if the binding before covers this one
	do          func(*model) tea.Cmd
}

func bind(shown, help string, do func(*model), keys ...string) binding {
	return binding{keys, shown, help, func(m *model) tea.Cmd { do(m); return nil }}
}

// also binds keys that the help lists with the binding before.
func also(do func(*model), keys ...string) binding { return bind("", "", do, keys...) }

// scrollKeys also work in a preview.
func scrollKeys() []binding {
	return []binding{
		bind("j k ↓ ↑", "Move down, up", func(m *model) { m.move(m.activePane(), 1) }, "j", "down", "ctrl+n"),
		also(func(m *model) { m.move(m.activePane(), -1) }, "k", "up", "ctrl+p"),
		bind("pgdn pgup", "Move by a page", func(m *model) { m.page(m.activePane(), 1) }, "pgdown"),
		also(func(m *model) { m.page(m.activePane(), -1) }, "pgup"),
		bind("g G", "Go to the top, the bottom", func(m *model) { m.move(m.activePane(), -farAway) }, "g", "home"),
		also(func(m *model) { m.move(m.activePane(), farAway) }, "G", "end"),
		bind("] [", "Next, previous turn; in a diff, file", func(m *model) { m.jump(1) }, "]"),
		also(func(m *model) { m.jump(-1) }, "["),
		bind("J K", "Scroll the diff from any pane", func(m *model) { m.move(m.textPane(), wheelRows) }, "J"),
		also(func(m *model) { m.move(m.textPane(), -wheelRows) }, "K"),
		bind("space b", "The same, by a page", func(m *model) { m.page(m.textPane(), 1) }, "space", "ctrl+d", "ctrl+f"),
		also(func(m *model) { m.page(m.textPane(), -1) }, "b", "ctrl+u", "ctrl+b"),
	}
}

func browseKeys() []binding {
	keys := []binding{
		bind("enter esc", "Go in (step, file, diff), and back", (*model).open, "enter"),
		also((*model).back, "esc"),
		bind("tab l h", "Next, previous pane; 1 to 4 pick one", func(m *model) { m.cycleFocus(1) },
			"tab", "l", "right"),
		also(func(m *model) { m.cycleFocus(-1) }, "shift+tab", "h", "left"),
		{[]string{"/"}, "/", "Search prompts, commands and paths in all sessions", (*model).startSearch},
		bind("n N", "Next, previous match", func(m *model) { m.nextHit(1) }, "n"),
		also(func(m *model) { m.nextHit(-1) }, "N"),
		bind("f", "Go to the latest turn, and follow the agent", (*model).follow, "f"),
		bind("ctrl+r", "Read your working tree again", (*model).refresh, "ctrl+r"),
		also((*model).showHelp, "?"),
		{[]string{"q"}, "q", "Quit", func(*model) tea.Cmd { return tea.Quit }},
	}
	for p := range changesPane + 1 {
		keys = append(keys, also(func(m *model) { m.focusOn(p) }, string(rune('1'+p))))
	}
	return keys
}

func (m *model) press(key tea.KeyPressMsg) tea.Cmd {
	name := key.String()
	switch {
	case name == "ctrl+c":
		return tea.Quit
	case name == "ctrl+z":
		return tea.Suspend
	case name == "ctrl+l":
		return tea.ClearScreen
	case m.search.isTyping:
		m.typeInSearch(key)
		return nil
	}
	bindings := slices.Concat(scrollKeys(), browseKeys(), changeKeys())
	if m.dialog != nil {
		bindings = append(m.dialog.keys(), scrollKeys()...)
	}
	for _, b := range bindings {
		if slices.Contains(b.keys, name) {
			return b.do(m)
		}
	}
	return nil
}

func (m *model) showHelp() {
	const keyColumn = 12
	var lines []line
	section := func(title string, bindings []binding) {
		lines = append(lines, line{}, line{gutter: " ", text: title, color: render.Bold})
		for _, b := range bindings {
			if b.shown != "" {
				keys := "  " + paint(render.Cyan, render.Pad(b.shown, keyColumn))
				lines = append(lines, line{gutter: keys, text: b.help})
			}
		}
	}
	section("Change, always after a preview", changeKeys())
	section("Browse", browseKeys())
	section("Move", scrollKeys())
	section("Signs", []binding{
		{shown: "! !!", help: "A medium finding; a high or critical one"},
		{shown: "?", help: "Changes that may be the agent's or yours"},
		{shown: "↶", help: "Taken back"},
		{shown: "●", help: "The session is open"},
	})
	m.dialog = &dialog{title: "Keys"}
	m.dialog.show(lines[1:])
}

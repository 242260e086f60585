package ui

import "slices"

// dialog is a text that takes the whole screen: the keys, a preview or a receipt.
type dialog struct {
	document
	title string
	// choices are its own keys.
	choices []binding
}

func (d *dialog) keys() []binding {
	closing := bind("esc", "close", func(m *model) { m.dialog = nil }, "esc", "q", "n", "?")
	if len(d.choices) == 0 {
		closing.keys = append(closing.keys, "enter")
	} else {
		closing.help = "cancel"
	}
	return append(slices.Clip(d.choices), closing)
}

func (d *dialog) hints() (hints []hint) {
	for _, b := range d.keys() {
		hints = append(hints, hint{b.shown, b.help})
	}
	if len(d.rows) > d.size.height {
		hints = append(hints, hint{"j k space", "scroll"})
	}
	return hints
}

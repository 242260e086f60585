package install

import (
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"viberevert/hooks/agents"
	"viberevert/hooks/jsonc"
)

// editJSON parses text, lets edit change it, and returns the new text.
func editJSON(text string, edit func(*jsonc.Document) error) (string, error) {
	doc, err := jsonc.Parse(text)
	if err != nil {
		return "", err
	}
	if err := edit(doc); err != nil {
		return "", err
	}
	return doc.String(), nil
}

// hashValue is the same for every order of keys.
func hashValue(value any) (string, error) {
	canonical, err := json.Marshal(value)
	return hash(string(canonical)), err
}

// jsonKey edits one member of an object.
type jsonKey struct{}

func (jsonKey) find(text string, o op) (string, error) {
	doc, err := jsonc.Parse(text)
	if err != nil || doc.Get(o.JSONKeyPath) == "" {
		return "", err
	}
	return hashValue(gjson.Parse(doc.Get(o.JSONKeyPath)).Value())
}

func (jsonKey) put(text string, wanted piece) (edited string, u undo, err error) {
	edited, err = editJSON(text, func(doc *jsonc.Document) (err error) {
		u.Trace, err = doc.Set(wanted.JSONKeyPath, wanted.content[0])
		return err
	})
	return edited, u, err
}

func (jsonKey) remove(text string, o op) (string, error) {
	return editJSON(text, func(doc *jsonc.Document) error {
		if err := doc.Delete(o.JSONKeyPath); err != nil {
			return err
		}
		return doc.Restore(o.JSONKeyPath[:len(o.JSONKeyPath)-1], o.Undo.Trace)
	})
}

// jsonDefault edits a top-level member that the whole file needs, such as its version.
type jsonDefault struct{ jsonKey }

// remove keeps the member if we created the file with it and others have added to the file since. Their
// entries need it.
func (d jsonDefault) remove(text string, o op) (string, error) {
	edited, err := d.jsonKey.remove(text, o)
	if err != nil || o.Undo.Filler == nil {
		return edited, err
	}
	doc, err := jsonc.Parse(edited)
	if err != nil {
		return text, err
	}
	if !doc.Blank() && doc.Get(nil) != "{}" {
		return text, nil
	}
	return edited, nil
}

// jsonHooks edits the entries of one event's list that call the gate. Entries
// are known by their command, since users add their own around and inside them.
type jsonHooks struct{}

// gateEntry is a handler that calls the gate, and the group that holds it, if any.
type gateEntry struct {
	path    jsonc.Path
	handler gjson.Result
	matcher string
	grouped bool
}

func gateEntries(doc *jsonc.Document, event jsonc.Path) []gateEntry {
	var entries []gateEntry
	for i, element := range gjson.Parse(doc.Get(event)).Array() {
		path := append(slices.Clone(event), strconv.Itoa(i))
		if callsGate(element) {
			entries = append(entries, gateEntry{path: path, handler: element})
		}
		for j, handler := range element.Get("hooks").Array() {
			if callsGate(handler) {
				inner := append(slices.Clone(path), "hooks", strconv.Itoa(j))
				entries = append(entries, gateEntry{
					path: inner, handler: handler, matcher: element.Get("matcher").String(), grouped: true,
				})
			}
		}
	}
	return entries
}

func callsGate(handler gjson.Result) bool {
	return slices.ContainsFunc([]string{"command", "bash"}, func(key string) bool {
		return strings.Contains(handler.Get(key).String(), agents.GateProgram+" ")
	})
}

func (jsonHooks) find(text string, o op) (string, error) {
	doc, err := jsonc.Parse(text)
	if err != nil {
		return "", err
	}
	var sums []string
	for _, entry := range gateEntries(doc, o.JSONKeyPath) {
		sum, err := hashValue([]any{entry.matcher, entry.handler.Value()})
		if err != nil {
			return "", err
		}
		sums = append(sums, sum)
	}
	if sums == nil {
		return "", nil
	}
	slices.Sort(sums)
	return hashValue(sums)
}

// put leaves each entry where it is as far as it can: Codex ties the user's approval of a hook, ours or
// theirs, to its position.
func (jsonHooks) put(text string, wanted piece) (edited string, u undo, err error) {
	edited, err = editJSON(text, func(doc *jsonc.Document) error {
		present, rest := gateEntries(doc, wanted.JSONKeyPath), wanted.content
		for len(present) > 0 && len(rest) > 0 {
			done, err := present[0].replaceWith(doc, gjson.Parse(rest[0]))
			if err != nil {
				return err
			}
			if !done {
				break
			}
			present, rest = present[1:], rest[1:]
		}
		if err := deleteEntries(doc, present); err != nil {
			return err
		}
		for i, entry := range rest {
			trace, err := doc.Append(wanted.JSONKeyPath, entry)
			if err != nil {
				return err
			}
			if i == 0 {
				u.Trace = trace
			}
		}
		return nil
	})
	return edited, u, err
}

// replaceWith turns the entry into the wanted one, in place. It does nothing, and reports false, if that
// would change the matcher of a handler that the user has added to the group.
func (e gateEntry) replaceWith(doc *jsonc.Document, wanted gjson.Result) (done bool, err error) {
	path, present := e.path, e.handler
	switch handler := wanted.Get("hooks.0"); {
	case e.grouped && handler.Exists() && e.matcher == wanted.Get("matcher").String():
		wanted = handler
	case e.grouped && !e.alone(doc):
		return false, nil
	case e.grouped:
		path = e.group()
	}
	if !reflect.DeepEqual(present.Value(), wanted.Value()) {
		_, err = doc.Set(path, wanted.Raw)
	}
	return true, err
}

func (e gateEntry) group() jsonc.Path { return e.path[:len(e.path)-2] }

// alone reports whether the entry is the only handler of its group.
func (e gateEntry) alone(doc *jsonc.Document) bool {
	return len(gjson.Parse(doc.Get(e.path[:len(e.path)-1])).Array()) == 1
}

func (jsonHooks) remove(text string, o op) (string, error) {
	return editJSON(text, func(doc *jsonc.Document) error {
		if err := deleteEntries(doc, gateEntries(doc, o.JSONKeyPath)); err != nil {
			return err
		}
		return doc.Restore(o.JSONKeyPath, o.Undo.Trace)
	})
}

func deleteEntries(doc *jsonc.Document, entries []gateEntry) error {
	for _, entry := range slices.Backward(entries) {
		path := entry.path
		if entry.grouped && entry.alone(doc) {
			path = entry.group() // the group goes with its last handler
		}
		if err := doc.Delete(path); err != nil {
			return err
		}
	}
	return nil
}
